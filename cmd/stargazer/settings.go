package main

import (
	"cmp"
	"flag"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.org/stargazer/geo"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
)

const defaultListen = "127.0.0.1:8080"

// settings are the flags of serve.
type settings struct {
	database
	listen, adminListen             string
	publicURL, contact, dataLicense string
	siteName                        string
	notifyURL                       string
	trustedProxies                  networks

	crawl     bool
	seeds     repeated
	seedFiles repeated
	schedule  stargazer.Schedule

	geoFiles  repeated
	geoUpdate bool
	geoURL    string

	tapListen, tapUpstream string
	publishExchange        bool
	keyDir                 string
	eventsToken            string // from the environment only, since others can read a command line

	lab      netip.Prefix
	labPort  int
	resolver netip.AddrPort
}

func (s *settings) declare(flags *flag.FlagSet) {
	s.database.declare(flags)
	flags.StringVar(&s.listen, "listen", defaultListen, "the `ADDR` of the public side")
	flags.StringVar(&s.adminListen, "admin-listen", "", "the `ADDR` of the private side; off unless set")
	flags.StringVar(&s.publicURL, "public-url", "", "the `URL` at which the public side is reached; no visit is made without it")
	flags.StringVar(&s.contact, "contact", "", "`TEXT` for the page that says how to ask for removal")
	flags.StringVar(&s.siteName, "site-name", "", "`TEXT` that says who runs this observatory, for the header, link previews and citations")
	flags.StringVar(&s.dataLicense, "data-license", "", "the `ID` of the licence that you give the exports, such as CC-BY-4.0")
	flags.StringVar(&s.notifyURL, "notify-url", "", "the `URL` of a webhook that is told each notice, as JSON with a text field")
	flags.Var(&s.trustedProxies, "trusted-proxy", "a `CIDR` of reverse proxies whose X-Forwarded-For is believed; repeats; by default, one loopback or private proxy")

	flags.BoolVar(&s.crawl, "crawl", false, "find servers through peer lists; without it, only partners are described")
	flags.Var(&s.seeds, "seed", "a `HOST` to start from; repeats")
	flags.Var(&s.seedFiles, "seeds", "a `FILE` of hosts to start from, such as a directory of servers; repeats")
	flags.DurationVar(&s.schedule.Pace, "pace", stargazer.Promised.Pace, "the `TIME` between visits; shorter only with --lab")
	flags.DurationVar(&s.schedule.Revisit, "revisit", stargazer.Promised.Revisit, "the `TIME` between visits to one server, in hours; shorter only with --lab")

	flags.Var(&s.geoFiles, "geo", "a DB-IP city, country or ASN `FILE`; repeats")
	flags.BoolVar(&s.geoUpdate, "geo-update", false, "fetch DB-IP Lite now and monthly")
	flags.StringVar(&s.geoURL, "geo-url", geo.DefaultBaseURL, "the `URL` that --geo-update fetches from")

	flags.StringVar(&s.tapListen, "tap-listen", "", "the `ADDR` of the inbox tap; off unless set")
	flags.StringVar(&s.tapUpstream, "tap-upstream", "", "the `URL` of the fediverse server behind the tap")
	flags.BoolVar(&s.publishExchange, "publish-exchange", false, "show your server's traffic and partners on the public side; without it and --crawl, that side names no server")
	flags.StringVar(&s.keyDir, "key-dir", defaultKeyDir(), "the `DIR` of the day key, outside --data")

	flags.TextVar(&s.lab, "lab", netip.Prefix{}, "for tests: dial only this loopback or private `CIDR`, and take .test names")
	flags.IntVar(&s.labPort, "lab-port", 0, "with --lab, the `PORT` dialled in place of 443")
	flags.TextVar(&s.resolver, "resolver", netip.AddrPort{}, "the DNS server to ask, as `IP:PORT`")

	explain(flags, "write it like 10m or 168h", "pace", "revisit")
	explain(flags, "write it like 127.0.0.0/8", "lab", "trusted-proxy")
	explain(flags, "write it like 127.0.0.1:53", "resolver")
}

func (s *settings) names() stargazer.Names { return stargazer.Names{Lab: s.lab.IsValid()} }

// longestSchedule keeps the longest back-off within what a duration can hold.
const longestSchedule = 365 * 24 * time.Hour

func (s *settings) check() error {
	lab := s.lab.IsValid()
	switch pace, revisit := s.schedule.Pace, s.schedule.Revisit; {
	case min(pace, revisit) < time.Millisecond || max(pace, revisit) > longestSchedule:
		return usagef("--pace and --revisit must each be between 1ms and 8760h")
	case !lab && pace < stargazer.Promised.Pace:
		return usagef("--pace %s is faster than the promised one visit a minute: use 1m or more, or --lab on a test network", pace)
	case !lab && revisit < stargazer.Promised.Revisit:
		return usagef("--revisit %s is sooner than the promised week: use 168h or more, or --lab on a test network", revisit)
	case s.listen == "":
		return usagef("--listen needs an address, such as %s: the page is how operators learn of the crawler", defaultListen)
	case !lab && s.labPort != 0:
		return usagef("--lab-port needs --lab: real servers are visited on port 443 only")
	case s.labPort < 0 || s.labPort > 65535:
		return usagef("--lab-port must be between 1 and 65535")
	case s.crawl && s.publicURL == "":
		return usagef("--crawl needs --public-url, the address of your page: the User-Agent sends operators there")
	case s.publicURL != "" && (!isWebURL(s.publicURL) || strings.ContainsAny(s.publicURL, "()")):
		return usagef("--public-url must look like https://stargazer.example, with no query or password")
	case strings.HasSuffix(strings.TrimRight(s.publicURL, "/"), "/stargazing") && strings.Count(s.publicURL, "/") > 2:
		return usagef("--public-url must not end in /stargazing, which is added to it")
	case s.notifyURL != "" && !isWebhook(s.notifyURL):
		return usagef("--notify-url must look like https://chat.example/hooks/SECRET")
	case utf8.RuneCountInString(s.siteName) > longestSiteName || !utf8.ValidString(s.siteName) || strings.ContainsFunc(s.siteName, unicode.IsControl):
		return usagef("--site-name must be one line of at most %d characters", longestSiteName)
	case !isWebURL(s.geoURL):
		return usagef("--geo-url must look like https://mirror.example/free")
	}
	return cmp.Or(checkLicense(s.dataLicense), s.checkExchange())
}

const longestSiteName = 60

func checkLicense(id string) error {
	if id != "" && !export.IsLicenseID(id) {
		return usagef("--data-license must be an SPDX id, with no spaces, such as CC-BY-4.0, CC0-1.0 or ODbL-1.0: a data package cannot hold %q", id)
	}
	return nil
}

// isWebhook allows a query and a password, in which webhooks may keep their secret.
func isWebhook(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != ""
}

func isWebURL(text string) bool {
	u, _ := url.Parse(text)
	return isWebhook(text) && u.User == nil && !strings.ContainsAny(text, "?# ")
}
