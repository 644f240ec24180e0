package notice

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/stargazer/stargazer/traffic"
)

const (
	// A wave is waveTimes the usual deliveries and waveDeliveries more, from
	// waveAccountTimes the usual accounts and waveAccounts more.
	waveTimes, waveDeliveries      = 10, 200
	waveAccountTimes, waveAccounts = 5, 20
	// witnesses is how many of the busiest partners show whether everyone is sending more.
	witnesses = 21
)

// busyDay is what a partner sends on a busy day: nine in ten of the earlier days
// on which we heard from anyone had no more. It needs two such days.
func busyDay(t, all *traffic.Trend) (busy traffic.PartnerDay, known bool) {
	var received, accounts [traffic.PartnerDays]int32
	n := 0
	for i, day := range t[:traffic.PartnerDays-1] {
		if all[i].Received > 0 {
			received[n], accounts[n], n = day.Received, day.Accounts, n+1
		}
	}
	slices.Sort(received[:n])
	slices.Sort(accounts[:n])
	return traffic.PartnerDay{Received: received[n*9/10], Accounts: accounts[n*9/10]}, n >= 2
}

// surgeOf is how many times their busy day most of the busiest partners have sent
// today, or 1. A new relay, or a post that goes round, raises them all.
func surgeOf(ps *traffic.Partners) float64 {
	type witness struct{ before, today int64 }
	var busiest []witness
	for i := range ps.List {
		trend := &ps.List[i].Trend
		var most int32
		for _, day := range trend[:traffic.PartnerDays-1] {
			most = max(most, day.Received)
		}
		if most > 0 {
			busiest = append(busiest, witness{int64(most), int64(trend.Today().Received)})
		}
	}
	if len(busiest) < 3 {
		return 1
	}
	slices.SortFunc(busiest, func(a, b witness) int { return cmp.Compare(b.before, a.before) })
	busiest = busiest[:min(len(busiest), witnesses)]
	slices.SortFunc(busiest, func(a, b witness) int { return cmp.Compare(a.today*b.before, b.today*a.before) })
	low := busiest[len(busiest)/4] // Spam comes from many servers at once, but not from three in four of the busiest.
	return max(1, float64(low.today)/float64(low.before))
}

func wave(p *traffic.Partner, all *traffic.Trend, surge float64) Finding {
	f := Finding{Cause: Cause{SpamWave, p.Host}, Over: true, Ripe: true}
	trend := &p.Trend
	today, yesterday := trend.Today(), trend[traffic.PartnerDays-2]
	if max(today.Received, yesterday.Received) < waveDeliveries {
		return f
	}
	busy, known := busyDay(trend, all)
	above := func(day traffic.PartnerDay, by float64) bool {
		received, accounts := float64(busy.Received), float64(busy.Accounts)
		return known && float64(day.Received) >= by*max(waveTimes*received, received+waveDeliveries) &&
			float64(day.Accounts) >= max(waveAccountTimes*accounts, accounts+waveAccounts)
	}
	if f.Holds, f.Over = above(today, surge), !above(today, 1) && !above(yesterday, 1); f.Holds {
		f.Words = fmt.Sprintf("%s may be sending spam: %s deliveries from %s accounts so far today, where a busy day had %s from %s.",
			p.Host, comma(today.Received), comma(today.Accounts), comma(busy.Received), comma(busy.Accounts))
	}
	return f
}
