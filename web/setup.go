package web

import (
	"context"
	"regexp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/queue"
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
type progress struct{ knowsAName, received, sent, unposted bool }

// Setup says what is on and what is missing, for the log and the private front page.
func (s *Site) Setup(ctx context.Context) ([]Part, error) {
	now, err := s.config.Store.Now(ctx)
	if err != nil {
		return nil, err
	}
	return s.setup(ctx, now, nil)
}

func (s *Site) setup(ctx context.Context, now time.Time, notices []notice.Notice) ([]Part, error) {
	names, err := s.census.Names(ctx)
	if err != nil {
		return nil, err
	}
	received, sent, err := s.config.Store.Traded(ctx, stargazer.DayOf(now).Plus(-traffic.PartnerDays))
	overdue := func(n notice.Notice) bool {
		age := now.Sub(n.RaisedAt)
		return !n.Posted && age > 3*max(s.config.Store.Schedule().Pace, time.Second) && age < notice.FreshFor
	}
	c, so := s.config, progress{names.Known > 0, received, sent, slices.ContainsFunc(notices, overdue)}
	return []Part{c.visitsPart(), c.crawlPart(so), c.geoPart(), c.inboundPart(so), c.outboundPart(so), c.noticesPart(so), c.publicPart()}, err
}

func (c Config) visitsPart() Part {
	if c.PublicURL == "" {
		return Part{"Visits", true, "No server will be visited, since there is no --public-url. Give the address at which the public side is reached."}
	}
	return Part{"Visits", false, "On. Each names " + c.PublicURL + " in its User-Agent."}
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
		return Part{name, true, "Not counted. Set STARGAZER_EVENTS_TOKEN, and have your server send its traces to /v1/traces on the private side."}
	case !so.sent:
		return Part{name, true, "/v1/traces and /events are open, but no sent delivery has been seen yet. Check that your server posts there with the token."}
	}
	return Part{name, false, "Counted."}
}

func (c Config) noticesPart(so progress) Part {
	if c.Notifies && so.unposted {
		return Part{"Notices", true, "The webhook of --notify-url has not taken the latest ones. The log says why."}
	}
	if !c.Notifies {
		return Part{"Notices", true, "They are shown only on the private front page. Give --notify-url to have them sent to a webhook."}
	}
	return Part{"Notices", false, "Each is sent to your webhook."}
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

// desk is the admin's part of the private front page.
type desk struct {
	Notices     []notice.Notice
	MoreNotices []notice.Notice // folded away
	Parts       []Part
	Missing     int64
	Directory   queue.DirectoryProgress
	CompleteAt  time.Time // of the first census
	Fresh       bool      // no server has been described yet
}

const (
	openNotices = 6
	keptNotices = 200
)

func (s *side) desk(ctx context.Context, now time.Time) (*desk, error) {
	notices, err := s.config.Store.Notices(ctx, keptNotices)
	if err != nil {
		return nil, err
	}
	open := min(len(notices), openNotices)
	d := &desk{Notices: notices[:open], MoreNotices: notices[open:]}
	if s.config.Crawl {
		if d.Directory, err = s.config.Store.DirectoryProgress(ctx); err != nil {
			return nil, err
		}
		d.CompleteAt = d.Directory.CompleteAt(s.config.Store.Schedule(), now)
	}
	d.Parts, err = s.setup(ctx, now, notices)
	for _, part := range d.Parts {
		if part.Missing {
			d.Missing++
		}
	}
	return d, err
}
