package notice

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// leastFailing is how many of our main partners must fail together before the fault is likely to be ours.
const leastFailing = 5

// sendingMeanings says what it usually means when most partners answer so.
var sendingMeanings = map[traffic.Failure]string{
	traffic.NoAnswer: "The fault is probably ours: check our own network and DNS.",
	traffic.Refused:  "They probably cannot check our signatures: look at our clock, and whether they can fetch our keys.",
	traffic.Rejected: "They probably cannot check our signatures, or do not understand what our server sends.",
}

// recipient is a partner, and the deliveries that it has taken.
type recipient struct {
	*traffic.Partner
	taken int64
}

// mainRecipients are the partners that have taken most of our deliveries. Long dead ones are not among them.
type mainRecipients []recipient

func mainRecipientsOf(ps *traffic.Partners) (main mainRecipients) {
	for i := range ps.List {
		if month := ps.List[i].Trend.Month(); month.Sent > 0 {
			main = append(main, recipient{&ps.List[i], int64(month.Sent - month.Failed)})
		}
	}
	slices.SortStableFunc(main, func(a, b recipient) int { return cmp.Compare(b.taken, a.taken) })
	// Those that never took a delivery speak only if none ever has.
	if never := slices.IndexFunc(main, func(r recipient) bool { return r.taken == 0 }); never > 0 {
		main = main[:never]
	}
	return main[:min(len(main), witnesses)]
}

// outage returns those that fail, if they are most, both by number and by deliveries.
func (main mainRecipients) outage(fails func(*traffic.Partner) bool) (failing []*traffic.Partner) {
	var balance int64
	for _, r := range main {
		if fails(r.Partner) {
			failing, balance = append(failing, r.Partner), balance+r.taken
		} else {
			balance -= r.taken
		}
	}
	if len(failing) < leastFailing || 2*len(failing) <= len(main) || balance < 0 {
		return nil
	}
	return failing
}

// ofSending tells whether the last delivery failed at most of our main partners.
func (s State) ofSending(main mainRecipients) Finding {
	failing := main.outage(func(p *traffic.Partner) bool { return p.LastFailed() && p.Trend.Week().Failed > 0 })
	f := Finding{Cause: Cause{Kind: SendingFails}, Holds: failing != nil, Over: failing == nil}
	if !f.Holds {
		return f
	}
	var causes stargazer.Counts[traffic.Failure]
	for _, p := range failing {
		causes.Add(traffic.Commonest(p.Failures.Kinds), 1)
	}
	slices.SortFunc(failing, func(a, b *traffic.Partner) int { return a.Failures.Since.Compare(b.Failures.Since) })
	began, cause := failing[len(failing)/2].Failures.Since, traffic.Commonest(causes)
	f.Ripe, f.Advice = s.ripe(began), cmp.Or(sendingMeanings[cause], "If they share a host or a CDN, it may be down. Otherwise check our own network, and any proxy in it.")
	f.Words = fmt.Sprintf("Deliveries to %d of our %d main partners have been failing since %s: the typical one %s.", len(failing), len(main), when(began), answers[cause])
	return f
}

// failedWithAll reports whether a partner's last failure came while most of our main partners failed too.
func (s State) failedWithAll(p *traffic.Partner, main mainRecipients) bool {
	return main.outage(func(other *traffic.Partner) bool { return other.FailedAround(p.Failures.Last, Patience(s.Schedule)) }) != nil
}
