package notice

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/traffic"
)

// important reports whether a partner has one in 200 of all deliveries, or of those that we sent. A relay can drown the rest.
func important(own, all traffic.PartnerDay) bool {
	const oneIn = 200
	return (int64(own.Received)+int64(own.Sent))*oneIn >= int64(all.Received)+int64(all.Sent) || own.Sent > 0 && int64(own.Sent)*oneIn >= int64(all.Sent)
}

const timeLayout = "2 Jan, 15:04 UTC"

func when(t time.Time) string { return t.UTC().Format(timeLayout) }

func comma[T int32 | int64](n T) string { return humanize.Comma(int64(n)) }

// Patience is how long a fault must last before it is told, so that a restart is no news.
func Patience(s stargazer.Schedule) time.Duration { return 10 * s.Pace }

// State is all that findings are made from.
type State struct {
	Partners  *traffic.Partners
	Crawl     queue.CrawlState
	Schedule  stargazer.Schedule
	Counting  bool          // the tap or events are on
	Tapping   bool          // the tap is on
	Reporting bool          // events and traces are on
	Running   time.Duration // how long this process has looked
}

func (s State) ripe(since time.Time) bool { return s.Partners.At.Sub(since) >= Patience(s.Schedule) }

// Findings returns what holds now, and how the causes of the standing notices stand.
func (s State) Findings(standing []Notice) []Finding {
	main := mainRecipientsOf(s.Partners)
	return append(s.ofPartners(standing, main), s.ofSending(main), s.ofInbox(), s.ofPause(), s.ofCrawl(), OfClock(s.Crawl.Clock, s.Crawl.Now))
}

// Problems returns the findings that hold now, worst first, whether or not they have been told.
func (s State) Problems() []Finding {
	problems := slices.DeleteFunc(s.Findings(nil), func(f Finding) bool { return !f.Holds })
	slices.SortStableFunc(problems, func(a, b Finding) int {
		return cmp.Or(slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind), cmp.Compare(b.weight, a.weight))
	})
	return problems
}

func (s State) ofCrawl() Finding {
	since := s.Crawl.StalledSince
	return Finding{
		Cause: Cause{Kind: CrawlStalls}, Holds: !since.IsZero(), Over: since.IsZero(), Ripe: s.ripe(since),
		Words: "The crawl is stalled. Our own DNS or network has been failing since " + when(since) + ".",
	}
}

// OfClock tells whether the clock is far behind the latest stored time.
func OfClock(c stargazer.ClockState, latest time.Time) Finding {
	f := Finding{Cause: Cause{Kind: ClockBehind}, Holds: c.FarBehind(), Over: c.Behind == 0, Ripe: true}
	if f.Holds {
		const layout = "2 Jan 2006, 15:04 UTC"
		f.Words = fmt.Sprintf("The clock is behind the latest stored time: it says %s, and we have stored %s. Visits wait, and deliveries count on that day. "+
			"Set the clock right. If it is right and was ahead before, run stargazer rewind.", latest.Add(-c.Behind).UTC().Format(layout), latest.UTC().Format(layout))
	}
	return f
}

// partnerKinds are the states that are problems.
var partnerKinds = map[traffic.PartnerState]Kind{
	traffic.FailingPartner: PartnerFails, traffic.RefusedPartner: PartnerRefused, traffic.SilentPartner: PartnerSilent,
}

func (s State) ofPartners(standing []Notice, main mainRecipients) (findings []Finding) {
	open := map[Cause]bool{}
	for _, notice := range standing {
		if notice.Lasts && notice.Host != "" {
			open[notice.Cause()] = true
		}
	}
	ps := s.Partners
	all, surge, refusesAll := ps.All.Month(), surgeOf(ps), ps.RefusesAll()
	for i := range ps.List {
		p := &ps.List[i]
		own := []Finding{wave(p, &ps.All, surge)}
		state := p.State(&ps.All, ps.At)
		// Failures and refusals that are part of our own outage, or ended with it, say nothing of the partner.
		ourOutage := state == traffic.RefusedPartner && (refusesAll || !p.Refusals.Last.After(ps.Inbox.OutageUntil)) ||
			state == traffic.FailingPartner && s.failedWithAll(p, main)
		if kind := partnerKinds[state]; kind != "" {
			since, _ := p.Trouble(state)
			trouble := Finding{Cause: Cause{kind, p.Host}, Ripe: s.ripe(since) && kind != PartnerSilent, weight: p.Trend.Deliveries()}
			if kind == PartnerRefused { // Until another's delivery is accepted, it may be the first victim of an outage.
				trouble.Ripe = trouble.Ripe && (ps.Inbox.Refusals.IsZero() || ps.Inbox.Refusals.Kinds.Sum() >= traffic.InboxDeliveries)
			}
			if kind == PartnerFails { // It may be on its way back.
				trouble.Ripe = trouble.Ripe && p.LastFailed()
			}
			if trouble.Holds = important(p.Trend.Month(), all) && !ourOutage; trouble.Holds {
				trouble.Words, trouble.Advice = Explain(p, state)
			}
			own = append(own, trouble)
		}
		if fails := (Cause{PartnerFails, p.Host}); open[fails] && state != traffic.FailingPartner {
			over := Finding{Cause: fails, Over: true}
			if !p.LastFailed() {
				over.Recovery = fmt.Sprintf("Deliveries to %s succeed again.", p.Host)
			}
			own = append(own, over)
		}
		for _, f := range own {
			if f.Holds || open[f.Cause] {
				findings = append(findings, f)
				delete(open, f.Cause)
			}
		}
	}
	for cause := range open { // It is in that state no longer, or is no partner.
		findings = append(findings, Finding{Cause: cause, Over: true})
	}
	return findings
}
