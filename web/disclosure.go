package web

import (
	"strings"

	"example.org/stargazer/stargazer/queue"
)

// disclosure is what one side of the site shows beside the promises and the
// ways to opt out. The zero value shows nothing more.
type disclosure struct {
	Census   bool // servers, and every figure that is made from them or from visits
	Exchange bool // our own server's traffic
}

// everything is what the private side shows.
var everything = disclosure{Census: true, Exchange: true}

// public is what the public side shows. With the crawler off, the census is the
// list of our own server's partners, so it is no more public than the exchange.
func (c Config) public() disclosure {
	return disclosure{Census: c.Crawl || c.PublishExchange, Exchange: c.PublishExchange}
}

func (c Config) visitsPartners() bool {
	return queue.CrawlHistory{Crawled: c.Crawl || c.Crawled}.VisitsPartners(c.PublishExchange)
}

// publicAddress is the whole URL of a page about the census, or empty if the
// public has no such page.
func (s *Site) publicAddress(path string) string {
	if s.config.PublicURL == "" || !s.config.public().Census {
		return ""
	}
	return strings.TrimRight(s.config.PublicURL, "/") + path
}
