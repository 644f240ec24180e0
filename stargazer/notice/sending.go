package notice

import (
	"cmp"
	"fmt"
	"slices"
	"time"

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

// ofSending tells whether the last delivery failed at most of the partners that have taken most. Long dead ones are not among those.
func (s State) ofSending() Finding {
	type recipient struct {
		*traffic.Partner
		taken int32
	}
	var main []recipient
	for i := range s.Partners.List {
		p := &s.Partners.List[i]
		if month := p.Trend.Month(); month.Sent > 0 {
			main = append(main, recipient{p, month.Sent - month.Failed})
		}
	}
	slices.SortStableFunc(main, func(a, b recipient) int { return cmp.Compare(b.taken, a.taken) })
	// Those that never took a delivery speak only if none ever has.
	if never := slices.IndexFunc(main, func(r recipient) bool { return r.taken == 0 }); never > 0 {
		main = main[:never]
	}
	main = main[:min(len(main), witnesses)]
	var since []time.Time
	var causes stargazer.Counts[traffic.Failure]
	for _, p := range main {
		if p.LastFailed() {
			since = append(since, p.Failures.Since)
			causes.Add(traffic.Commonest(p.Failures.Kinds), 1)
		}
	}
	f := Finding{Cause: Cause{Kind: SendingFails}, Holds: len(since) >= leastFailing && 2*len(since) > len(main)}
	if f.Over = !f.Holds; f.Holds {
		slices.SortFunc(since, time.Time.Compare)
		began, cause := since[len(since)/2], traffic.Commonest(causes)
		f.Ripe, f.Advice = s.ripe(began), cmp.Or(sendingMeanings[cause], "If they share a host or a CDN, it may be down. Otherwise check our own network, and any proxy in it.")
		f.Words = fmt.Sprintf("Deliveries to %d of our %d main partners have been failing since %s: the typical one %s.", len(since), len(main), when(began), answers[cause])
	}
	return f
}
