package exchange

import (
	"net/http"
	"sync/atomic"
	"time"
)

// Faults are the mistakes in the set-up that this process has lately met.
type Faults struct {
	Loop       bool // the tap's upstream leads back to the tap
	NoUpstream bool // the tap could not pass its last request on
	WrongToken bool // reports are being turned away
}

// faults are safe for concurrent use.
type faults struct {
	noUpstream                 atomic.Bool
	loopUntil, wrongTokenUntil atomic.Int64 // by the steady clock
}

// faultShows outlasts the time between two deliveries on most servers.
const faultShows = time.Hour

// Faults returns how the set-up stands.
func (c *Counter) Faults() Faults {
	now := int64(c.Clock.Steady())
	return Faults{now < c.faults.loopUntil.Load(), c.faults.noUpstream.Load(), now < c.faults.wrongTokenUntil.Load()}
}

// admits checks a report's token, and notes the result.
func (c *Counter) admits(r *http.Request, token string) bool {
	var until time.Duration
	right := hasToken(r, token)
	if !right {
		until = c.Clock.Steady() + faultShows
	}
	c.faults.wrongTokenUntil.Store(int64(until))
	return right
}
