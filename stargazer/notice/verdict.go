package notice

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"example.org/stargazer/stargazer/traffic"
)

var verdicts = map[Kind]string{
	InboxRefuses: "Our inbox is refusing deliveries", NothingArrives: "Nothing has arrived for unusually long",
	SendingFails: "Deliveries to most of our partners are failing", ClockBehind: "The clock is behind", CrawlStalls: "The crawl is stalled",
	PartnerFails: "Deliveries to %s are failing", PartnerRefused: "We are refusing all that %s sends",
	SpamWave: "%s may be sending spam", PartnerSilent: "%s has gone silent",
	TapFails: "The tap cannot reach our server", WrongToken: "Reports of deliveries come with a wrong token", WebhookFails: "The webhook is failing",
}

// Verdict says in one sentence whether anything is wrong. Minor troubles are those of partners too small to be problems.
func (s State) Verdict(problems []Finding, minorTroubles bool) string {
	if len(problems) > 0 {
		worst := strings.Replace(verdicts[problems[0].Kind], "%s", string(problems[0].Host), 1)
		if more := len(problems) - 1; more > 0 {
			worst += ", and we see " + english.Plural(more, "more problem", "")
		}
		return worst + "."
	}
	if doubt := s.doubt(); doubt != "" {
		return doubt
	}
	if minorTroubles {
		return "We see nothing wrong with our own server or its main partners."
	}
	return "We see nothing wrong."
}

// doubt words what is no problem yet, but keeps us from saying that all is well.
func (s State) doubt() string {
	ps := s.Partners
	refused, today, month := ps.Inbox.Refusals.Kinds.Sum(), ps.All.Today(), ps.All.Month()
	switch {
	case s.Counting && month == traffic.PartnerDay{}:
		return "No delivery has been counted yet."
	case refused > 1 && today.Received == 0:
		return "Our inbox has refused the last " + comma(refused) + " deliveries."
	case today.Sent > 1 && today.Failed == today.Sent:
		return "Every attempt to deliver has failed today."
	case s.Tapping && month.Received == 0:
		return "No delivery has come in through the tap yet."
	}
	const leastInARow = 3
	for i := range ps.List {
		p := &ps.List[i]
		if n := p.FailuresInARow(); n >= leastInARow && ps.At.Sub(p.Failures.Last) < FreshFor && p.FailingSince.IsZero() && important(p.Trend.Month(), month) {
			return fmt.Sprintf("The last %d attempts to deliver to %s failed, which may be one delivery and its retries.", n, p.Host)
		}
	}
	if s.Tapping && s.Reporting && month.Sent == 0 {
		return "Deliveries come in, but none that our server sent has been reported yet."
	}
	return ""
}
