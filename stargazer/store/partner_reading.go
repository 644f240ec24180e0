package store

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"example.org/stargazer/stargazer"
)

// PartnerReading is the partners at one moment, with what it takes to bring them
// up to date cheaply. Readings share their List, so it must not be changed.
type PartnerReading struct {
	stargazer.Partners
	days     [stargazer.PartnerDays]dayAsRead
	lastSeen int64                 // the latest of any partner, in Unix milliseconds
	shared   bool                  // List is still that of the previous reading
	ownDays  map[*earlierDays]bool // those that no previous reading has
}

type earlierDays = [stargazer.PartnerDays - 1]stargazer.PartnerDay

type dayAsRead struct {
	named     stargazer.PartnerDay // the sum of the partners' rows, without accounts
	strangers stargazer.PartnerDay // likewise of the hosts that have a row and are no partners
	closed    bool
	digests   int // how many there were at countedAt
	countedAt time.Time
}

// movedTo returns the reading with its days moved along, so that the last is that of now.
func (r PartnerReading) movedTo(now time.Time) PartnerReading {
	passed := stargazer.DayOf(now).Since(stargazer.DayOf(r.At))
	if passed < 0 || passed >= stargazer.PartnerDays {
		return PartnerReading{Partners: stargazer.Partners{At: now}}
	}
	if r.At, r.shared = now, true; passed > 0 {
		r.own()
		shift(r.days[:], passed)
		shift(r.All[:], passed)
		for i := range r.List {
			r.List[i].PassDays(passed)
		}
	}
	return r
}

func shift[T any](days []T, by int) { clear(days[copy(days, days[by:]):]) }

// own must be called before List is changed.
func (r *PartnerReading) own() {
	if r.shared {
		r.List, r.shared = slices.Clone(r.List), false
	}
}

// setDay changes one of a partner's days, and leaves previous readings as they were.
func (r *PartnerReading) setDay(p *stargazer.Partner, i int, n stargazer.PartnerDay) {
	switch {
	case i == stargazer.PartnerDays-1:
		p.Today = n
	case r.ownDays[p.Earlier]:
		p.Earlier[i] = n
	case dayOf(p, i) != n:
		days := new(earlierDays)
		if p.Earlier != nil {
			*days = *p.Earlier
		}
		days[i], p.Earlier, r.ownDays[days] = n, days, true
	}
}

func dayOf(p *stargazer.Partner, i int) (n stargazer.PartnerDay) {
	if i == stargazer.PartnerDays-1 {
		n = p.Today
	} else if p.Earlier != nil {
		n = p.Earlier[i]
	}
	return n
}

func (r *PartnerReading) first() stargazer.Day {
	return stargazer.DayOf(r.At).Plus(1 - stargazer.PartnerDays)
}

func (r *PartnerReading) indexOf(day stargazer.Day) int { return day.Since(r.first()) }

// dropIdle drops the partners with nothing received or sent in their trend, which
// have been erased or are long past. Refusals alone do not keep one.
func (r *PartnerReading) dropIdle() {
	r.List = slices.DeleteFunc(r.List, func(p stargazer.Partner) bool {
		trend := p.Trend()
		if slices.ContainsFunc(trend[:], func(n stargazer.PartnerDay) bool { return n.Received > 0 || n.Sent > 0 }) {
			return false
		}
		for i, n := range trend {
			r.days[i].named.Refused -= n.Refused
			r.days[i].strangers.Refused += n.Refused
		}
		return true
	})
}

func findPartner(list []stargazer.Partner, host stargazer.Host) *stargazer.Partner {
	if i, found := sort.Find(len(list), func(i int) int { return cmp.Compare(host, list[i].Host) }); found {
		return &list[i]
	}
	return nil
}
