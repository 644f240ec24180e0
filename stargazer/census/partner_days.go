package census

import (
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// PartnerHistory is the exchange with one server in the PartnerDays up to Last, as a side may see it.
type PartnerHistory struct {
	First, Last stargazer.Day
	Days        []DayWithPartner // those with a row, newest first
	Trend       stargazer.Trend
	SawOutbound bool
}

// DayWithPartner is one day's row. It has no types of activity, and in public no refusals.
type DayWithPartner struct {
	Day     stargazer.Day
	Partial bool // the day was counted only in part
	PartnerFigures
	MeanDurationMS stargazer.Count
	Failures       []FailureCount // the most frequent first
}

// ExchangeWith returns a server's exchange up to a day.
func (r *Reader) ExchangeWith(ctx context.Context, side Side, host stargazer.Host, last stargazer.Day, now time.Time) (PartnerHistory, error) {
	h := PartnerHistory{First: last.Plus(1 - stargazer.PartnerDays), Last: last}
	days, err := r.store.ExchangeWith(ctx, host, h.First, last, side == Private)
	for _, day := range slices.Backward(days) {
		row := day.Servers[0]
		n := PartnerFigures{Received: row.Received.Sum(), Sent: day.Outbound(row.Sent.Sum()), Failed: day.Outbound(row.Failed.Sum())}
		if side == Private {
			n.Refused = row.Refused.Sum()
		}
		h.Days = append(h.Days, DayWithPartner{day.Day, day.Uptime.Partial(now.Sub(day.Day.Start())).Yes, n, row.MeanDurationMS(), failuresOf(row.Failed)})
		h.Trend[day.Day.Since(h.First)] = stargazer.PartnerDay{
			Received: int32(n.Received), Sent: int32(n.Sent.N), Failed: int32(n.Failed.N),
		}
		h.SawOutbound = h.SawOutbound || day.SawOutbound()
	}
	return h, err
}
