package web

import (
	"context"
	"regexp"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/traffic"
)

// Part is one thing that an admin can set up, and how it stands.
type Part struct {
	Name    string
	Missing bool
	Words   string // they name the flag that supplies it
}

// phrase is some words of a Part, and the flag that follows them, if any.
type phrase struct{ Text, Flag string }

var upToFlag = regexp.MustCompile(`(.*?)(--[a-z-]+|$)`)

// Phrases cuts the words at each flag, so that a page can keep a flag on one line.
func (p Part) Phrases() (phrases []phrase) {
	for _, match := range upToFlag.FindAllStringSubmatch(p.Words, -1) {
		phrases = append(phrases, phrase{match[1], match[2]})
	}
	return phrases
}

// progress is what the parts have brought in so far.
type progress struct {
	knowsAName, received, sent bool
	webhook                    notice.Webhook
}

// Setup says what is on and what is missing, for the log and the private front page.
func (s *Site) Setup(ctx context.Context) ([]Part, error) {
	now, err := s.config.Store.Now(ctx)
	if err != nil {
		return nil, err
	}
	names, err := s.census.Names(ctx)
	if err != nil {
		return nil, err
	}
	webhook, err := s.config.Store.Webhook(ctx)
	if err != nil {
		return nil, err
	}
	received, sent, err := s.config.Store.Traded(ctx, stargazer.DayOf(now).Plus(-traffic.PartnerDays))
	c, so := s.config, progress{names.Known > 0, received, sent, webhook}
	return []Part{c.visitsPart(), c.crawlPart(so), c.geoPart(), c.inboundPart(so), c.outboundPart(so), c.noticesPart(so), c.publicPart()}, err
}

func (c Config) visitsPart() Part {
	if c.PublicURL == "" {
		return Part{"Visits", true, "No server will be visited, since there is no --public-url. Give the address at which the public side is reached."}
	}
	return Part{"Visits", false, "On. Each names " + c.PublicURL + "/stargazing in its User-Agent."}
}

func (c Config) crawlPart(so progress) Part {
	switch {
	case !c.Crawl && !c.visitsPartners():
		return Part{"Crawler", true, "Off. This database has crawled, so partners are not visited either. Give --crawl, or --publish-exchange to visit partners."}
	case !c.Crawl:
		return Part{"Crawler", true, "Off, so only your server's partners are described. Give --crawl and --seed HOST to find other servers. Once partners are described, that needs a new --data or --publish-exchange."}
	case !c.Seeded && !so.knowsAName:
		return Part{"Crawler", true, "On, but it has no seed and knows no server. Give --seed HOST or --seeds FILE."}
	}
	return Part{"Crawler", false, "On. It finds servers through peer lists."}
}

func (c Config) geoPart() Part {
	switch {
	case c.Located():
		return Part{"Places", false, "A geo file is loaded."}
	case c.GeoUpdate:
		return Part{"Places", true, "The first download of --geo-update has not finished. The log shows any failure."}
	}
	return Part{"Places", true, "There is no geo file, so locations are unknown. Give --geo-update or --geo FILE."}
}

func (c Config) inboundPart(so progress) Part {
	const name = "Received deliveries"
	switch {
	case !c.Tap && c.EventsOn && so.received:
		return Part{name, false, "The tap is off, so only those that your server reports to /events are counted."}
	case !c.Tap:
		return Part{name, true, "Not counted. Give --tap-listen and --tap-upstream, and send your inboxes through the tap."}
	case !so.received:
		return Part{name, true, "The tap is on, but no delivery has been seen yet. Check that your reverse proxy sends the inboxes to --tap-listen."}
	}
	return Part{name, false, "Counted."}
}

func (c Config) outboundPart(so progress) Part {
	const name = "Sent deliveries"
	switch {
	case !c.EventsOn:
		return Part{name, true, "Not counted. Set STARGAZER_EVENTS_TOKEN, and then send Mastodon's traces to /v1/traces, or pipe the log of GoToSocial or snac into stargazer read-log."}
	case !so.sent:
		return Part{name, true, "/v1/traces and /events are open, but no sent delivery has been seen yet. Check that your server, or stargazer read-log, posts there with the token."}
	}
	return Part{name, false, "Counted."}
}

func (c Config) noticesPart(so progress) Part {
	if !c.Notifies {
		return Part{"Notices", true, "They are shown only on the private front page. Give --notify-url to have them sent to a webhook."}
	}
	if so.webhook.Failure != "" {
		return Part{"Notices", true, so.webhook.Words()}
	}
	return Part{"Notices", false, "They go to your webhook. " + so.webhook.Words()}
}

func (c Config) publicPart() Part {
	part := Part{Name: "Public side"}
	switch public := c.public(); {
	case public.Exchange:
		part.Words = "It shows the servers, and your server's exchange on finished days. Drop --publish-exchange to keep the exchange private."
	case public.Census:
		part.Words = "It shows the census, but no exchange. --publish-exchange would show your server's traffic. " +
			"Your partners are found and visited like any other server."
	default:
		part.Words = "It shows only the promises and the ways out, and names no server. --publish-exchange would show your server's traffic and partners."
	}
	return part
}
