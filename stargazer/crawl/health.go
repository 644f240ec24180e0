package crawl

import (
	"errors"
	"sync/atomic"
	"time"

	"example.org/stargazer/stargazer/queue"
)

// maxLoopGap is far longer than a turn of look-ups that all time out.
const maxLoopGap = 10 * time.Minute

// progress is what the loop last reported, for Health to read from another goroutine.
type progress struct {
	lastLoop   atomic.Int64 // by the steady clock
	state      atomic.Pointer[queue.CrawlState]
	unrecorded atomic.Int64 // visits that the database has not taken yet
}

// Health returns why the crawl is stuck, if it is. Having nothing to do is healthy.
func (c *Crawler) Health() error {
	switch state := c.progress.state.Load(); {
	case c.progress.unrecorded.Load() > 0:
		return errors.New("the crawl is stuck: visits wait to be recorded")
	case state == nil: // the loop has not started
	case c.Clock.Steady()-time.Duration(c.progress.lastLoop.Load()) > maxLoopGap:
		return errors.New("the crawl is stuck: it has not got round to choosing a visit")
	case state.Clock.Jumped:
		return errors.New("the crawl is stalled: the clock has jumped, or the machine was off, and the new time is not believed yet")
	case !state.StalledSince.IsZero():
		return errors.New("the crawl is stalled: our own DNS or network is failing")
	}
	return nil
}
