package stargazer

import "time"

// Side is the listener on which a request came in.
type Side string

// The sides.
const (
	Public  Side = "public"  // for anyone
	Private Side = "private" // for the admin
)

// LastDay is the newest day of exchange that the side may see.
func (s Side) LastDay(now time.Time) Day {
	if s == Private {
		return DayOf(now)
	}
	return DayOf(now).Plus(-1)
}
