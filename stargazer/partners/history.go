package partners

import (
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// History is the exchange with one server in the PartnerDays up to Last, as a side may see it.
type History struct {
	First, Last stargazer.Day
	Days        []DayWithPartner // those with a row, newest first
	Trend       traffic.Trend
	SawOutbound bool
}

// DayWithPartner is one day's row. It has no types of activity, and in public no refusals.
type DayWithPartner struct {
	Day     stargazer.Day
	Partial bool // the day was counted only in part
	Figures
	MeanDurationMS stargazer.Count
	Failures       []FailureCount // the most frequent first
}

// ExchangeWith returns a server's exchange up to a day.
func (r *Reader) ExchangeWith(ctx context.Context, side stargazer.Side, host stargazer.Host, last stargazer.Day, now time.Time) (History, error) {
	h := History{First: last.Plus(1 - traffic.PartnerDays), Last: last}
	days, err := r.store.ExchangeWith(ctx, host, h.First, last, side == stargazer.Private)
	for _, day := range slices.Backward(days) {
		row := day.Servers[0]
		n := Figures{Received: row.Received.Sum(), Sent: day.Outbound(row.Sent.Sum()), Failed: day.Outbound(row.Failed.Sum())}
		if side == stargazer.Private {
			n.Refused = row.Refused.Sum()
		}
		h.Days = append(h.Days, DayWithPartner{day.Day, day.Uptime.Partial(now.Sub(day.Day.Start())).Yes, n, row.MeanDurationMS(), failuresOf(row.Failed)})
		h.Trend[day.Day.Since(h.First)] = traffic.PartnerDay{
			Received: int32(n.Received), Sent: int32(n.Sent.N), Failed: int32(n.Failed.N),
		}
		h.SawOutbound = h.SawOutbound || day.SawOutbound()
	}
	return h, err
}
