package traffic

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

const (
	// InboxDeliveries is how many deliveries a share of refusals is taken of.
	InboxDeliveries = 40
	// An outage is outageRefusals in a row, from outageSenders servers.
	outageRefusals, outageSenders = 10, 3
)

// Inbox is how our own server has lately taken deliveries. Its JSON form is stored.
type Inbox struct {
	LastReceived time.Time `json:"last_received,omitzero"`
	Refusals     Spell     `json:"refusals,omitzero"` // since the last that was accepted
	Senders      []uint32  `json:"senders,omitzero"`  // checksums of the first few names behind those
	// Earlier is the last span that grew long enough to be judged, and Lately the one that is growing.
	Earlier     Span      `json:"earlier,omitzero"`
	Lately      Span      `json:"lately,omitzero"`
	OutageUntil time.Time `json:"outage_until,omitzero"` // the last refusal of a run from several senders
	// Owed is how many deliveries must be accepted in a row before a past outage is forgotten.
	Owed int `json:"owed,omitempty"`
}

// Span is the inbound deliveries of some time.
type Span struct {
	Since    time.Time                 `json:"since"`
	Received int64                     `json:"received"`
	Refused  stargazer.Counts[Failure] `json:"refused"`
}

// Offered is the deliveries, accepted or not.
func (s Span) Offered() int64 { return s.Received + s.Refused.Sum() }

// RefusedShare is 0 with no deliveries.
func (s Span) RefusedShare() float64 { return float64(s.Refused.Sum()) / float64(max(s.Offered(), 1)) }

// After returns the inbox after a tally. A span is judged once it has lasted for shortest.
func (in Inbox) After(tally Tally, now time.Time, shortest time.Duration) Inbox {
	if now.Sub(in.Lately.Since) > 24*time.Hour { // On so quiet a server, the retries of two deliveries would make a large share.
		in.Earlier, in.Lately = Span{}, Span{Since: now}
	}
	in.Lately.Refused, in.Senders = maps.Clone(in.Lately.Refused), slices.Clone(in.Senders)
	for _, exchanged := range tally.Traffic {
		in.Lately.Received += exchanged.Received.Sum()
	}
	for _, refused := range tally.Refused {
		in.Lately.Refused.Merge(refused)
	}
	if in.Lately.Offered() >= InboxDeliveries && now.Sub(in.Lately.Since) >= shortest {
		in.Earlier, in.Lately = in.Lately, Span{Since: now}
	}
	for _, outcome := range tally.Inbound {
		in = in.after(outcome, now)
	}
	return in
}

func (in Inbox) after(outcome Outcome, now time.Time) Inbox {
	if outcome.Failure == "" {
		if in.LastReceived, in.Refusals, in.Senders = stargazer.Later(in.LastReceived, now), (Spell{}), nil; in.Owed == 1 {
			in.Earlier, in.Lately = Span{}, Span{Since: now}
		}
		in.Owed = max(in.Owed-1, 0)
		return in
	}
	if sender := crc32.ChecksumIEEE([]byte(outcome.Host)); len(in.Senders) < outageSenders && !slices.Contains(in.Senders, sender) {
		in.Senders = append(in.Senders, sender)
	}
	in.Refusals, in.Owed = in.Refusals.with(outcome.Failure, now), 0
	if in.Refusals.Kinds.Sum() >= outageRefusals {
		if in.Owed = recovery; len(in.Senders) >= outageSenders {
			in.OutageUntil = now
		}
	}
	return in
}

// NoLaterThan takes back the times that lie in the future.
func (in Inbox) NoLaterThan(now time.Time) Inbox {
	in.LastReceived, in.Refusals = earlier(in.LastReceived, now), in.Refusals.noLaterThan(now)
	in.OutageUntil = earlier(in.OutageUntil, now)
	in.Earlier.Since, in.Lately.Since = earlier(in.Earlier.Since, now), earlier(in.Lately.Since, now)
	return in
}

// RefusesAll reports whether our server refuses every delivery. Refusals from one or two
// senders need to be many, and count only if no partner that we refuse explains them.
func (ps *Partners) RefusesAll() bool {
	run := ps.Inbox.Refusals
	if len(ps.Inbox.Senders) >= outageSenders {
		return run.Kinds.Sum() >= outageRefusals
	}
	explains := func(p Partner) bool { return p.Refusing && !p.Refusals.Last.Before(run.Since) }
	return run.Kinds.Sum() >= InboxDeliveries && !slices.ContainsFunc(ps.List, explains)
}

// LastArrival is when the last delivery came, accepted or not.
func (in Inbox) LastArrival() time.Time { return stargazer.Later(in.LastReceived, in.Refusals.Last) }

// trimmed returns the days from the first to the last on which anything was counted.
func trimmed(days []PartnerDay, counts func(PartnerDay) bool) []PartnerDay {
	for len(days) > 0 && !counts(days[0]) {
		days = days[1:]
	}
	for len(days) > 0 && !counts(days[len(days)-1]) {
		days = days[:len(days)-1]
	}
	return days
}

// UsualDay returns the median of each number over the earlier days, if there are any.
func (t *Trend) UsualDay() (usual PartnerDay, known bool) {
	days := trimmed(t[:PartnerDays-1], func(d PartnerDay) bool { return d != PartnerDay{} })
	if len(days) == 0 {
		return usual, false
	}
	median := func(of func(PartnerDay) int32) int32 {
		return of(slices.SortedFunc(slices.Values(days), func(a, b PartnerDay) int { return cmp.Compare(of(a), of(b)) })[len(days)/2])
	}
	return PartnerDay{
		Received: median(func(d PartnerDay) int32 { return d.Received }), Refused: median(func(d PartnerDay) int32 { return d.Refused }),
		Sent: median(func(d PartnerDay) int32 { return d.Sent }), Failed: median(func(d PartnerDay) int32 { return d.Failed }),
	}, true
}

// A pause of our inbox is never unusual before ShortestPause, and always after longestPause.
const (
	ShortestPause = time.Hour
	longestPause  = 14 * 24 * time.Hour
)

// LongestUsualPause returns how long our inbox may go without a delivery before that is unusual. It goes
// by the days before that of the last delivery, which the pause itself has cut short.
func (t *Trend) LongestUsualPause(lastDaysAgo int) time.Duration {
	lastDay := max(PartnerDays-1-lastDaysAgo, 0)
	days := trimmed(t[:lastDay], func(d PartnerDay) bool { return d.Received > 0 })
	if len(days) == 0 {
		days = t[lastDay : lastDay+1]
	}
	var total, empty, longestEmpty float64
	var volumes []float64
	for _, day := range days {
		if empty++; day.Received > 0 {
			empty, volumes = 0, append(volumes, float64(day.Received))
		}
		total, longestEmpty = total+float64(day.Received), max(longestEmpty, empty)
	}
	if total < 20 {
		return longestPause
	}
	slices.Sort(volumes)
	// Nights are far quieter than days, and chance alone leaves gaps among few deliveries.
	const busy = 200
	quietDay := volumes[len(volumes)/4]
	inDays := max(min(busy/quietDay, 1.5), 12*float64(len(days))/total)
	if longestEmpty > 0 && quietDay < busy { // A quiet server's pause may come again. A busy one's was an outage.
		inDays = max(inDays, longestEmpty+2)
	}
	return min(max(time.Duration(inDays*float64(24*time.Hour)), ShortestPause), longestPause)
}
