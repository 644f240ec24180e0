package notice

import (
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
)

const (
	// A reading is news if it moves a total by one in totalOneIn, and by totalAtLeast.
	totalOneIn, totalAtLeast = 33, 1000
	// Below this number of servers, many readings would be.
	leastServers = 100
)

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
	if sums.Servers < leastServers {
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
	size := fmt.Sprintf("it would add %s accounts, %s of them active, and %s posts", comma(domain.Sums.Accounts.N), comma(domain.Sums.MonthlyActive.N), comma(domain.Sums.Posts.N))
	if domain.TooManyNames() {
		size = fmt.Sprintf("we know %s names under it", comma(domain.Servers+domain.Waiting))
	}
	return Notice{RaisedAt: now, Kind: NewDomainHeld, Host: host, Words: fmt.Sprintf(
		"The new domain %s stays out of the totals, since %s. If you believe that, run: stargazer trust %s", host.Domain(), size, host)}
}
