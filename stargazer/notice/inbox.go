package notice

import (
	"fmt"
	"math"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

const (
	unusualShare    = 0.35 // of refusals, above that of the median day
	neverUsualShare = 0.9
	// leastToRecover is how many later deliveries can show that a high share has ended.
	leastToRecover = 10
	// pacesToListen is how long a process must have run before it tells that nothing comes, since it missed what came before.
	pacesToListen = 60
)

// ofInbox tells whether our own server refuses every delivery, or an unusual share of them.
func (s State) ofInbox() Finding {
	f, inbox := Finding{Cause: Cause{Kind: InboxRefuses}, Over: true}, s.Partners.Inbox
	if !s.Counting {
		return f
	}
	usual, known := usualShare(&s.Partners.All)
	limit, span, run := min(usual+unusualShare, neverUsualShare), inbox.Earlier, inbox.Refusals
	calm := limit - unusualShare/2
	var cause traffic.Failure
	switch {
	// Where many deliveries are refused on any day, a short run of them is chance.
	case s.Partners.RefusesAll() && (run.Kinds.Sum() >= traffic.InboxDeliveries || math.Pow(usual, float64(run.Kinds.Sum())) < 1e-6):
		cause, f.Ripe = traffic.Commonest(run.Kinds), s.ripe(run.Since)
		f.Words = "Our inbox has refused every delivery since " + when(run.Since)
	case span.RefusedShare() < calm, s.Partners.At.Sub(inbox.Lately.Since) > FreshFor, onePartnerExplains(s.Partners),
		inbox.Lately.Offered() >= leastToRecover && inbox.Lately.RefusedShare() < calm:
		return f
	case span.RefusedShare() < limit:
		return Finding{Cause: f.Cause}
	default:
		cause, f.Ripe = traffic.Commonest(span.Refused), true
		f.Words = fmt.Sprintf("Our inbox has refused %s of %s deliveries since %s",
			comma(span.Refused.Sum()+inbox.Lately.Refused.Sum()), comma(span.Offered()+inbox.Lately.Offered()), when(span.Since))
		if known {
			f.Words += fmt.Sprintf(" (on a usual day, %.0f%%)", 100*usual)
		}
	}
	f.Holds, f.Over, f.Words, f.Advice = true, false, f.Words+": our server "+answers[cause]+".", inboxMeanings[cause]
	return f
}

// onePartnerExplains reports whether most recent refusals are of a partner that is always refused. That is a problem of its own.
func onePartnerExplains(ps *traffic.Partners) bool {
	recent := func(t *traffic.Trend) (refused int32) {
		for _, day := range t[traffic.PartnerDays-3:] { // Two spans last two days at most.
			refused += day.Refused
		}
		return refused
	}
	for i := range ps.List {
		if p := &ps.List[i]; p.Refusing && 2*recent(&p.Trend) > recent(&ps.All) {
			return true
		}
	}
	return false
}

// usualShare is the share that our server refused on the median of the earlier days that had enough deliveries.
func usualShare(all *traffic.Trend) (share float64, known bool) {
	var shares []float64
	for _, day := range all[:traffic.PartnerDays-1] {
		if offered := day.Received + day.Refused; offered >= traffic.InboxDeliveries {
			shares = append(shares, float64(day.Refused)/float64(offered))
		}
	}
	if slices.Sort(shares); len(shares) == 0 {
		return 0, false
	}
	return shares[(len(shares)-1)/2], true
}

// ofPause tells whether nothing has arrived for unusually long.
func (s State) ofPause() Finding {
	last := s.Partners.Inbox.LastArrival()
	pause, daysAgo := s.Partners.At.Sub(last), stargazer.DayOf(s.Partners.At).Since(stargazer.DayOf(last))
	// Without the tap, a month of nothing means that received deliveries are no longer reported.
	listening := !last.IsZero() && (s.Tapping || s.Counting && daysAgo < traffic.PartnerDays)
	return Finding{
		Cause: Cause{Kind: NothingArrives}, Holds: listening && pause > s.Partners.All.LongestUsualPause(daysAgo), Over: !listening || pause < traffic.ShortestPause, Ripe: s.Running >= pacesToListen*s.Schedule.Pace,
		Words:  "Nothing has arrived since " + when(last) + ", which is unusually long.",
		Advice: "Check that others can reach our server, that its certificate is valid, and that the reverse proxy still sends deliveries to the tap.",
	}
}
