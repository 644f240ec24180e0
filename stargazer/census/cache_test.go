package census

import (
	"context"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// countingCache loads the number of each load, and keeps it for a minute.
type countingCache struct {
	*Cache[string, int]
	revision int64
	now      time.Duration
	loads    int
	previous Entry[int] // given to the last load
}

func newCountingCache() *countingCache {
	c := &countingCache{revision: 5}
	c.Cache = NewCache[string, int](func(context.Context) (int64, error) { return c.revision, nil }, func() time.Duration { return c.now }, 2)
	return c
}

func (c *countingCache) get(key string) int {
	value, _ := c.Get(context.Background(), key, func(previous Entry[int]) (int, time.Duration, error) {
		c.loads, c.previous = c.loads+1, previous
		return c.loads, time.Minute, nil
	})
	return value
}

func TestWhatEndsACacheEntry(t *testing.T) {
	t.Parallel()
	first := Entry[int]{1, 5}
	instead := func(c *countingCache, key string, lifetime time.Duration, err error) {
		_, _ = c.Get(t.Context(), key, func(Entry[int]) (int, time.Duration, error) { return -1, lifetime, err })
	}
	for name, test := range map[string]struct {
		meanwhile func(*countingCache)
		kept      bool
		previous  Entry[int]
	}{
		"just before its expiry":        {meanwhile: func(c *countingCache) { c.now += time.Minute - 1 }, kept: true},
		"its expiry":                    {meanwhile: func(c *countingCache) { c.now += time.Minute }, previous: first},
		"a later revision":              {meanwhile: func(c *countingCache) { c.revision++ }, previous: first},
		"an earlier revision":           {meanwhile: func(c *countingCache) { c.revision-- }},
		"a failed load loses nothing":   {meanwhile: func(c *countingCache) { c.revision++; instead(c, "a", time.Hour, io.EOF) }, previous: first},
		"another key clears ended ones": {meanwhile: func(c *countingCache) { c.revision++; c.get("b") }},
		"too many other keys":           {meanwhile: func(c *countingCache) { c.get("b"); c.get("c") }},
		"a recent use keeps it":         {meanwhile: func(c *countingCache) { c.get("b"); c.get("a"); c.get("c") }, kept: true},
		"unkept values take no room":    {meanwhile: func(c *countingCache) { c.get("b"); instead(c, "c", 0, nil) }, kept: true},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCountingCache()
			c.get("a")
			test.meanwhile(c)
			if got := c.get("a"); got < 1 || (got == 1) != test.kept || c.previous != test.previous || len(c.slots) > 2 {
				t.Errorf("got load %d, made from %+v, and %d entries are held", got, c.previous, len(c.slots))
			}
		})
	}
}

func TestAKeyIsLoadedOnceWhileOthersWaitOrLeave(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, finish, answers := newCountingCache(), make(chan struct{}), make(chan int, 4)
		var loads atomic.Int64
		ask := func(ctx context.Context) {
			value, _ := c.Get(ctx, "slow", func(Entry[int]) (int, time.Duration, error) {
				loads.Add(1)
				<-finish
				return 7, time.Minute, nil
			})
			answers <- value
		}
		impatient, leave := context.WithCancel(t.Context())
		for _, ctx := range []context.Context{t.Context(), impatient, t.Context(), t.Context()} {
			go ask(ctx)
			synctest.Wait()
		}
		if leave(); <-answers != 0 || c.get("other") != 1 {
			t.Error("a slow load holds up a client that left, or another key")
		}
		close(finish)
		if sum := <-answers + <-answers + <-answers; sum != 21 || loads.Load() != 1 {
			t.Errorf("%d loads gave %d in all", loads.Load(), sum)
		}
	})
}
