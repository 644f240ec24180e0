// Package exchange counts the deliveries between our own server and others.
// They reach the Counter through the tap, a proxy in front of the inbox (tap.go),
// as events that the server reports (events.go), from its traces (traces.go) or from its
// log (log_reader.go). An account is kept only as a
// digest, under a key that is destroyed when its day ends (key.go). Read
// counter.go first.
package exchange

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/traffic"
)

// Config is what a Counter needs.
type Config struct {
	Store  *store.Store
	Clock  stargazer.Clock
	Log    *slog.Logger
	Names  stargazer.Names
	KeyDir string
	// Idle is set when the tap and the events are both off. The counter then only
	// destroys the keys and digests that an earlier run left.
	Idle bool
}

// Event is one delivery.
type Event struct {
	Outbound   bool
	Host       stargazer.Host // or stargazer.Others
	Actor      string         // empty if unknown
	Type       traffic.ActivityType
	Status     int // 0 for no answer
	DurationMS stargazer.Count
	Age        time.Duration // how long ago it ended
	Unread     bool          // the tap had no room to read its type and actor
}

// ErrRepeated means that the events were counted before.
var ErrRepeated = errors.New("counted before")

// Counter adds up the deliveries from the tap and the events, and stores them.
type Counter struct {
	Config
	faults faults

	mu      sync.Mutex // guards the next three; never held while the database is used
	key     *dayKey
	wornOut []*dayKey // keys that ended before their day did, and whose digests are still stored
	pending []*batch  // the tap's counts that are not stored yet; only the last may still grow

	storing      sync.RWMutex // each Count holds a read lock, so that Flush can wait for them all
	tapping      sync.RWMutex // likewise each delivery that the tap has yet to count, for Run
	flushing     sync.Mutex
	closedBefore stargazer.Day
	notedMinute  time.Time     // the last in which counting was noted
	lastUpkeep   time.Duration // by the steady clock
	agedKey      *dayKey       // the last whose age was stored
}

const (
	flushEvery = 500 * time.Millisecond
	// closeDelay lets other processes store their last counts of the day.
	closeDelay   = 3 * time.Second
	storeTimeout = time.Minute
	stopTimeout  = 5 * time.Second
)

// NewCounter destroys the keys of earlier days, and checks that today's can be kept.
func NewCounter(config Config) (*Counter, error) {
	c := &Counter{Config: config}
	c.key, c.lastUpkeep = c.newKey(), c.Clock.Steady()
	if err := destroyOldKeys(c.KeyDir, c.Clock.Now()); err != nil || c.Idle {
		return c, err
	}
	return c, c.key.load(c.KeyDir)
}

func (c *Counter) newKey() *dayKey {
	return &dayKey{day: stargazer.DayOf(c.Clock.Now()), made: c.Clock.Steady()}
}

// today returns the day's key. It first destroys the last one, if its day is over or
// it has been in use for a whole day. The caller holds c.mu.
func (c *Counter) today() *dayKey {
	now, old := c.Clock.Now(), c.key
	// Only a rewind brings an earlier day back. A clock that wavers at midnight does not.
	sameDay := stargazer.DayOf(now) == old.day || now.Before(old.day.Start()) && old.day.Start().Sub(now) <= stargazer.LongestStep
	if sameDay && c.Clock.Steady()-old.made <= keyLifetime {
		return old
	}
	if c.key = c.newKey(); sameDay && !c.Idle {
		c.wornOut = append(c.wornOut, old)
	}
	if err := errors.Join(old.destroy(c.KeyDir), destroyOldKeys(c.KeyDir, stargazer.Later(now, c.key.day.Start()))); err != nil {
		c.Log.Error("an old day key could not be destroyed", "error", err)
	}
	if !c.Idle {
		if err := c.key.load(c.KeyDir); err != nil {
			c.Log.Error("today's key is in memory only", "error", err)
		}
	}
	return c.key
}

// currentKey is today for a caller that makes no digest, and so need not hold c.mu.
func (c *Counter) currentKey() *dayKey {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.today()
}

// Count stores events, all or none, before it returns. If id is not 0, events
// under an id that was stored before give ErrRepeated and are not counted.
func (c *Counter) Count(ctx context.Context, id int64, events []Event) error {
	c.storing.RLock()
	defer c.storing.RUnlock()
	c.mu.Lock()
	key := c.today()
	b := newBatch(key, id, c.Store.IsOwnHost)
	for _, event := range events {
		b.add(key, event)
	}
	c.mu.Unlock()
	return c.store(ctx, b)
}

// countLater counts an event in memory. The next Flush stores it.
func (c *Counter) countLater(event Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := c.today()
	if n := len(c.pending); n == 0 || c.pending[n-1].sealed || c.pending[n-1].KeyTag != key.tag {
		c.pending = append(c.pending, newBatch(key, rand.Int64()|1, c.Store.IsOwnHost)) // 0 would mean no id
	}
	c.pending[len(c.pending)-1].add(key, event)
}

func (c *Counter) store(ctx context.Context, b *batch) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	added, err := c.Store.AddExchange(ctx, b.Tally)
	if !added && err == nil {
		return ErrRepeated
	}
	return err
}

// Flush stores what the tap has counted, notes that counting goes on, and closes the days that are over.
func (c *Counter) Flush(ctx context.Context) error {
	c.flushing.Lock()
	defer c.flushing.Unlock()
	closable := stargazer.DayOf(c.Clock.Now().Add(-closeDelay))
	c.mu.Lock()
	key, waiting := c.today(), len(c.pending)
	c.mu.Unlock()
	for range waiting {
		c.mu.Lock()
		b := c.pending[0]
		b.sealed = true // a write that seemed to fail may have worked, so a retry must send the same counts
		c.mu.Unlock()
		if err := c.store(ctx, b); err != nil && !errors.Is(err, ErrRepeated) {
			return err
		}
		c.mu.Lock()
		c.pending[0], c.pending = nil, c.pending[1:]
		c.mu.Unlock()
	}
	if err := cmp.Or(c.noteMinute(ctx, key.day), c.upkeep(ctx, key)); err != nil {
		return err
	}
	if closable == c.closedBefore {
		return nil
	}
	c.storing.Lock()
	defer c.storing.Unlock()
	if err := c.Store.CloseDays(ctx, closable); err != nil {
		return err
	}
	c.closedBefore = closable
	return nil
}

// noteMinute stores that this process is counting. That also makes a day without
// traffic read as none, not as unknown.
func (c *Counter) noteMinute(ctx context.Context, today stargazer.Day) error {
	minute := c.Clock.Now().Truncate(time.Minute)
	if c.Idle || minute.Equal(c.notedMinute) {
		return nil
	}
	_, err := c.Store.AddExchange(ctx, traffic.Tally{Day: today, Minutes: traffic.MinutesOf(today, minute, minute)})
	if err == nil && stargazer.DayOf(minute) <= today { // Else midnight has just passed, and the minute belongs to the next day.
		c.notedMinute = minute
	}
	return err
}

// upkeep ends the wait of split jobs and looks after the keys, each minute and for each
// new key. It goes by the steady clock, since the store's time may stand still.
func (c *Counter) upkeep(ctx context.Context, key *dayKey) error {
	steady := c.Clock.Steady()
	if key == c.agedKey && steady-c.lastUpkeep < time.Minute {
		return nil
	}
	if err := c.endSplitJobs(ctx, steady-c.lastUpkeep); err != nil {
		return err
	}
	c.lastUpkeep = steady
	if err := cmp.Or(c.destroyWornOutDigests(ctx), c.storeKeyAge(ctx, key)); err != nil {
		return err
	}
	c.agedKey = key
	return nil
}

func (c *Counter) destroyWornOutDigests(ctx context.Context) error {
	c.mu.Lock()
	keys := c.wornOut
	c.mu.Unlock()
	for _, key := range keys {
		if err := c.Store.DestroyDigests(ctx, key.day, key.tag); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wornOut = c.wornOut[len(keys):]
	return nil
}

// storeKeyAge lets a key's age outlast a restart, and takes on the age that an earlier run stored.
func (c *Counter) storeKeyAge(ctx context.Context, key *dayKey) error {
	if c.Idle { // It cannot tell the age of a key that an earlier run left, so it destroys that if the clock is far behind.
		if c.Store.ClockState().FarBehind() {
			c.mu.Lock()
			defer c.mu.Unlock()
			return key.destroy(c.KeyDir)
		}
		return nil
	}
	c.mu.Lock()
	steady, made := c.Clock.Steady(), key.made
	c.mu.Unlock()
	age, err := c.Store.NoteKeyAge(ctx, key.day, key.tag, steady-made)
	c.mu.Lock()
	defer c.mu.Unlock()
	key.made = min(made, steady-age)
	return err
}

// Run flushes, and replaces the key at midnight, until the context ends. It then flushes once more.
func (c *Counter) Run(ctx context.Context) {
	var keys sync.WaitGroup
	defer keys.Wait()
	keys.Go(func() { // in its own goroutine, since a stuck database must not keep a key past midnight
		for c.Clock.Sleep(ctx, flushEvery) == nil {
			c.currentKey()
		}
	})
	for failing := false; ctx.Err() == nil; _ = c.Clock.Sleep(ctx, flushEvery) {
		round, cancel := context.WithTimeout(ctx, 5*storeTimeout)
		err := c.Flush(round)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			c.Log.Error("counts wait in memory for the database", "error", err)
		}
		failing = err != nil
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	c.tapping.Lock()
	defer c.tapping.Unlock()
	if err := errors.Join(c.Flush(last), c.storeKeyAge(last, c.currentKey())); err != nil {
		c.Log.Error("the tap's last counts are lost", "error", err)
	}
}
