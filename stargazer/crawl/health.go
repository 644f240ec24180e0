package crawl

import (
	"errors"
	"sync/atomic"
	"time"
)

// longestSilence is far longer than a turn of look-ups that all time out.
const longestSilence = 10 * time.Minute

// pulse is what the crawl's loop last showed of itself.
type pulse struct {
	beat       atomic.Int64 // in Unix seconds
	stalled    atomic.Bool
	behind     atomic.Bool
	unrecorded atomic.Int64
}

// Health returns why the crawl is stuck, if it is. Having nothing to do is healthy.
func (c *Crawler) Health() error {
	switch beat := c.pulse.beat.Load(); {
	case c.pulse.unrecorded.Load() > 0:
		return errors.New("the crawl is stuck: visits wait to be recorded")
	case beat != 0 && c.Clock.Now().Sub(time.Unix(beat, 0)) > longestSilence:
		return errors.New("the crawl is stuck: it has not got round to choosing a visit")
	case c.pulse.behind.Load():
		return errors.New("the crawl is stalled: the clock is behind the latest visit")
	case c.pulse.stalled.Load():
		return errors.New("the crawl is stalled: our own DNS or network is failing")
	}
	return nil
}
