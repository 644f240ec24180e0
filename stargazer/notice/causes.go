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

// docs/partners.md states these limits.
const (
	// patience is how many paces a fault must last, so that a restart is no news.
	patience = 10

	// A partner is important if it has one in importantOneIn of all deliveries.
	importantOneIn = 200
	fewestFailures = 5

	// The inbox is judged on spans of at least inboxDeliveries, and patience.
	inboxDeliveries = 40
	unusualShare    = 0.35 // above that of the median day
	neverUsualShare = 0.9

	// A wave is waveTimes the usual deliveries and waveDeliveries more, from
	// waveAccountTimes the usual accounts and waveAccounts more.
	waveTimes, waveDeliveries      = 10, 200
	waveAccountTimes, waveAccounts = 5, 20
	// witnesses is how many of the busiest partners show whether everyone is sending more.
	witnesses = 21

	// A reading is news if it moves a total by one in totalOneIn, and by totalAtLeast.
	totalOneIn, totalAtLeast = 33, 1000
	// Below these numbers of servers, most first readings and many later ones would be.
	serversForFirstReading, serversForReading = 100, 10
)

const timeLayout = "2 Jan, 15:04 UTC"

// OfCrawl tells whether our own DNS or network has stalled the crawl for long.
func OfCrawl(c queue.CrawlState, s stargazer.Schedule) Finding {
	f := Finding{Cause: Cause{Kind: CrawlStalls}, Over: c.StalledSince.IsZero()}
	if f.Holds = !f.Over && c.Now.Sub(c.StalledSince) >= patience*s.Pace; f.Holds {
		f.Words = "The crawl is stalled. Our own DNS or network has been failing since " + c.StalledSince.UTC().Format(timeLayout) + "."
	}
	return f
}

// OfClock tells whether the clock is far behind the latest stored time.
func OfClock(c stargazer.ClockState, latest time.Time) Finding {
	f := Finding{Cause: Cause{Kind: ClockBehind}, Holds: c.FarBehind(), Over: c.Behind == 0}
	if f.Holds {
		const layout = "2 Jan 2006, 15:04 UTC"
		f.Words = fmt.Sprintf("The clock is behind the latest stored time: it says %s, and we have stored %s. Visits wait, and deliveries count on that day. "+
			"Set the clock right. If it is right and was ahead before, run stargazer rewind.", latest.Add(-c.Behind).UTC().Format(layout), latest.UTC().Format(layout))
	}
	return f
}

// OfPartners tells which important partners fail and which send a wave, and how
// the causes of the standing notices about partners stand now.
func OfPartners(ps *traffic.Partners, s stargazer.Schedule, standing []Notice) (findings []Finding) {
	open := map[Cause]bool{}
	for _, notice := range standing {
		if notice.Lasts && notice.Host != "" {
			open[notice.Cause()] = true
		}
	}
	all, surge := ps.All.Deliveries(), surgeOf(ps)
	for i := range ps.List {
		p := &ps.List[i]
		for _, f := range []Finding{failing(p, all, ps.At.Add(-patience*s.Pace)), wave(p, &ps.All, surge)} {
			if f.Holds || open[f.Cause] {
				if f.Kind == PartnerFails && f.Over {
					f.Words = fmt.Sprintf("Deliveries to %s succeed again.", p.Host)
				}
				findings = append(findings, f)
				delete(open, f.Cause)
			}
		}
	}
	for cause := range open { // It is a partner no longer.
		findings = append(findings, Finding{Cause: cause, Over: true})
	}
	return findings
}

func failing(p *traffic.Partner, allDeliveries int64, longAgo time.Time) Finding {
	f := Finding{Cause: Cause{PartnerFails, p.Host}, Over: p.FailingSince.IsZero()}
	if f.Over || p.FailingSince.After(longAgo) {
		return f
	}
	if trend := &p.Trend; trend.Week().Failed < fewestFailures || trend.Deliveries()*importantOneIn < allDeliveries {
		return f
	}
	f.Holds, f.Words = true, fmt.Sprintf("Most deliveries to %s have failed since %s.", p.Host, p.FailingSince.UTC().Format(timeLayout))
	return f
}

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
	f := Finding{Cause: Cause{SpamWave, p.Host}, Over: true}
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

func comma[T int32 | int64](n T) string { return humanize.Comma(int64(n)) }

// InboxMark is how much the inbox had taken and refused on a day, at a moment of it.
type InboxMark struct {
	At time.Time
	traffic.PartnerDay
}

// OfInbox judges the deliveries since a mark, once they are enough, and returns the
// mark for the next look. The first look has the zero mark.
func OfInbox(ps *traffic.Partners, s stargazer.Schedule, mark InboxMark) (Finding, InboxMark) {
	f, next := Finding{Cause: Cause{Kind: InboxRefuses}}, InboxMark{ps.At, ps.All.Today()}
	daysAgo := stargazer.DayOf(ps.At).Since(stargazer.DayOf(mark.At))
	if daysAgo < 0 || daysAgo >= traffic.PartnerDays {
		return f, next
	}
	var lately traffic.PartnerDay
	var earlierShares []float64
	for i, day := range ps.All {
		if offered := day.Received + day.Refused; i >= traffic.PartnerDays-1-daysAgo {
			lately.Add(day)
		} else if offered >= inboxDeliveries {
			earlierShares = append(earlierShares, float64(day.Refused)/float64(offered))
		}
	}
	refused := lately.Refused - mark.Refused
	offered := refused + lately.Received - mark.Received
	if offered < inboxDeliveries || ps.At.Sub(mark.At) < patience*s.Pace {
		f.Over = offered == 0 && ps.At.Sub(mark.At) >= FreshFor // The tap may have been removed.
		return f, mark
	}
	var usual float64
	if slices.Sort(earlierShares); len(earlierShares) > 0 {
		usual = earlierShares[(len(earlierShares)-1)/2]
	}
	share, limit := float64(refused)/float64(offered), min(usual+unusualShare, neverUsualShare)
	if f.Holds, f.Over = share >= limit, share < limit-unusualShare/2; f.Holds {
		f.Words = fmt.Sprintf("Our inbox has refused %s of %s deliveries since %s.", comma(refused), comma(offered), mark.At.UTC().Format(timeLayout))
		if len(earlierShares) > 0 {
			f.Words += fmt.Sprintf(" On a usual day it refuses %.0f%%.", 100*usual)
		}
	}
	return f, next
}

// GrowthSums are the totals that growth follows.
type GrowthSums struct{ Servers, Accounts, MonthlyActive int64 }

// MoveOf is what a reading adds to the sums, and whether that is enough to compare with them.
func MoveOf(before, after stargazer.Server, now time.Time) (move GrowthSums, large bool) {
	for sign, server := range map[int64]stargazer.Server{-1: before, 1: after} {
		if server.Counted(now) {
			move.Accounts += sign * server.Accounts.N
			move.MonthlyActive += sign * server.MonthlyActive.N
		}
	}
	return move, after.Status != stargazer.OptedOut && max(move.Accounts, -move.Accounts, move.MonthlyActive, -move.MonthlyActive) >= totalAtLeast
}

// OfMove returns the notice of a reading, if it moved a total by several percent.
func OfMove(before stargazer.Server, move, sums GrowthSums, now time.Time) (Notice, bool) {
	if sums.Servers < serversForReading || before.FirstSeen.IsZero() && sums.Servers < serversForFirstReading {
		return Notice{}, false
	}
	for _, total := range []struct {
		name     string
		by, from int64
	}{{"accounts", move.Accounts, sums.Accounts}, {"monthly active accounts", move.MonthlyActive, sums.MonthlyActive}} {
		if size := max(total.by, -total.by); size >= totalAtLeast && size*totalOneIn >= total.from && total.from > 0 {
			words := fmt.Sprintf("Our visit to %s moved the total of %s by %+.1f%%, from %s to %s.",
				before.Host, total.name, 100*float64(total.by)/float64(total.from), comma(total.from), comma(total.from+total.by))
			return Notice{RaisedAt: now, Kind: TotalMoves, Host: before.Host, Words: words}, true
		}
	}
	return Notice{}, false
}

// OfNewDomain returns the notice that asks the admin about a new domain which stays out of the totals.
func OfNewDomain(host stargazer.Host, domain stargazer.NewDomain, now time.Time) Notice {
	size := fmt.Sprintf("it would add %s accounts, %s of them active", comma(domain.Sums.Accounts.N), comma(domain.Sums.MonthlyActive.N))
	if domain.TooManyNames() {
		size = fmt.Sprintf("we know %s names under it", comma(domain.Names))
	}
	return Notice{RaisedAt: now, Kind: NewDomainHeld, Host: host, Words: fmt.Sprintf(
		"The new domain %s stays out of the totals, since %s. If you believe that, run: stargazer trust %s", host.Domain(), size, host)}
}
