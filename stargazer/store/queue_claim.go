package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// ErrTooSoon means that the next visit, or its DNS look-ups, are not due yet.
var ErrTooSoon = errors.New("the pace allows nothing yet")

// NotYetError means that this host may not be visited now, though another may.
type NotYetError struct {
	Until   time.Time
	Removed bool // on request, so that only an undo ends the wait
}

func (e *NotYetError) Error() string { return "no visit before " + e.Until.Format(time.RFC3339) }

// Claim is the right to make one visit.
type Claim struct {
	Host       stargazer.Host
	At         time.Time
	Memory     stargazer.Memory
	Wishes     stargazer.Wishes
	slot       int64
	steady     time.Duration // the steady clock, just before At was read
	inRotation bool
}

// CrawlState returns how the crawl stands.
func (s *Store) CrawlState(ctx context.Context) (queue.CrawlState, error) {
	now, err := s.readClock(s.read(ctx), nil)
	if err != nil {
		return queue.CrawlState{}, fmt.Errorf("read the database's clock: %w", err)
	}
	return s.crawlState(s.read(ctx), now)
}

func (s *Store) crawlState(db conn, now time.Time) (queue.CrawlState, error) {
	watch := s.clock.current()
	state := queue.CrawlState{Now: now, Clock: watch.ClockState, JustStepped: watch.SteppedWithin(s.schedule.Pace)}
	var lastTurn, unknownUntil time.Time
	var leeway int64
	err := db.Row("SELECT leeway, last_claim, last_turn, turns, slots, stalled_since, blind_until FROM state").
		Scan(&leeway, stamp{&state.LastVisit}, stamp{&lastTurn}, &state.Turns, &state.Slots, stamp{&state.StalledSince}, stamp{&unknownUntil})
	return state.Paced(s.schedule, state.LastVisit.Add(time.Duration(leeway)*time.Millisecond), lastTurn, unknownUntil), failed("read the pace", err)
}

// TakeTurn takes the next slot's DNS look-ups for this process, or returns
// ErrTooSoon.
func (s *Store) TakeTurn(ctx context.Context) error {
	return s.write(ctx, "take a turn", func(t tx) error {
		state, err := s.crawlState(t.conn, t.now)
		if err != nil {
			return err
		}
		if state.NextTurn.After(t.now) {
			return ErrTooSoon
		}
		return t.Exec("UPDATE state SET last_turn = $1, turns = turns + 1", t.now.UnixMilli())
	})
}

// Claim takes the slot for a visit to the host. It is the one gate to every
// visit, and returns ErrTooSoon or a *NotYetError where a promise stands
// against it. A clock that was set back makes it wait longer, never less.
func (s *Store) Claim(ctx context.Context, host stargazer.Host) (claim Claim, err error) {
	err = s.write(ctx, "claim "+string(host), func(t tx) error {
		claim, err = t.claim(host, false)
		return err
	})
	return claim, err
}

func (t tx) claim(host stargazer.Host, keepName bool) (Claim, error) {
	state, err := t.crawlState(t.conn, t.now)
	if err != nil {
		return Claim{}, err
	}
	if state.NextSlot.After(t.now) {
		return Claim{}, ErrTooSoon
	}
	h, server, err := t.admit(t.conn, host, t.now)
	if err != nil {
		return Claim{}, err
	}
	claim := Claim{
		Host: host, At: t.now, Memory: h.Memory, steady: t.steady, slot: state.Slots + 1, inRotation: h.InRotation(t.schedule, t.now),
		Wishes: stargazer.Wishes{OptedOut: server.Status == stargazer.OptedOut && !h.OptOutInDoubt, NoHistory: server.NoHistory},
	}
	h.Claim(t.schedule, claim.slot, !server.FirstSeen.IsZero(), t.now)
	h.stored = h.stored || keepName // saveHost takes only a new host off the waiting names.
	if err := t.saveHost(h); err != nil {
		return Claim{}, err
	}
	return claim, t.Exec("UPDATE state SET last_claim = $1, slots = $2, leeway = $3, crawl_began = coalesce(crawl_began, CASE WHEN crawling THEN CAST($1 AS BIGINT) END)",
		t.now.UnixMilli(), claim.slot, t.schedule.Leeway().Milliseconds())
}

// Admits returns the *NotYetError that Claim would, so that no look-up is
// spent on such a host.
func (s *Store) Admits(ctx context.Context, host stargazer.Host, now time.Time) error {
	_, _, err := s.admit(s.read(ctx), host, now)
	return err
}

// Hold returns what keeps a host from being visited at the next turn: its week, its
// Retry-After, its domain's allowance, a pause of the whole crawl, or its removal.
// It is the zero value if nothing does.
func (s *Store) Hold(ctx context.Context, host stargazer.Host) (hold NotYetError, err error) {
	state, err := s.CrawlState(ctx)
	if err != nil {
		return hold, err
	}
	if state.NextSlot.After(state.Now.Add(s.schedule.Pace + s.schedule.Leeway())) {
		hold.Until = state.NextSlot
	}
	err = s.Admits(ctx, host, stargazer.Later(state.Now, hold.Until))
	if notYet, ok := errors.AsType[*NotYetError](err); ok {
		return *notYet, nil
	}
	return hold, err
}

// admit returns a host's rows, and a *NotYetError if a promise forbids a visit to it now.
func (s *Store) admit(db conn, host stargazer.Host, now time.Time) (h hostRow, server stargazer.Record, err error) {
	if h, err = db.hostRow(host); err != nil {
		return h, server, err
	}
	misses, err := s.domainMisses(db, host, now)
	if err == nil && h.stored {
		server, err = db.record(host)
	}
	if until := h.HeldUntil(s.schedule, !server.FirstSeen.IsZero(), misses, now); err == nil && until.After(now) {
		err = &NotYetError{Until: until, Removed: h.Forgotten}
	}
	return h, server, err
}

func (s *Store) domainMisses(db conn, host stargazer.Host, now time.Time) (misses queue.DomainMisses, err error) {
	err = db.Row(`SELECT count(*), count(open_slot), min(missed_at),
			(SELECT count(*) FROM servers WHERE domain = $1 AND activity IS NOT NULL)
		FROM hosts WHERE domain = $1 AND missed_at > $2`, host.Domain(), now.Add(-s.schedule.Revisit).UnixMilli()).
		Scan(&misses.Count, &misses.UnderWay, stamp{&misses.Oldest}, &misses.LiveServers)
	return misses, err
}

// nowAfter is the time of a visit's progress. Unlike t.now, it moves on while the clock is not believed.
func (t tx) nowAfter(claim Claim) time.Time {
	if !t.ClockState().Held() {
		return t.now
	}
	return stargazer.Later(t.now, claim.At.Add(t.clock.Steady()-claim.steady))
}

// wentOut counts the pace from a time by which the claim's first request, if
// there is one, had gone out.
func (t tx) wentOut(claim Claim, by time.Time) error {
	if by.Sub(claim.At) >= t.schedule.Leeway() {
		return nil
	}
	return t.Exec("UPDATE state SET last_claim = $1, leeway = 0 WHERE slots = $2 AND leeway > 0", stargazer.Later(by, claim.At).UnixMilli(), claim.slot)
}

// Arrived counts the pace and the host's week from now, when the visit's first
// request has gone out, so that they hold in the servers' own logs too.
func (s *Store) Arrived(ctx context.Context, claim Claim) error {
	return s.write(ctx, "note the arrival at "+string(claim.Host), func(t tx) error {
		arrival := t.nowAfter(claim).Add(time.Millisecond) // Times are rounded down.
		if err := t.wentOut(claim, arrival); err != nil {
			return err
		}
		return t.changeHost(claim.Host, func(h *hostRow) bool {
			if h.OpenSlot != claim.slot {
				return false
			}
			h.LastVisit = stargazer.Later(h.LastVisit, arrival)
			h.Wait(s.schedule, h.LastVisit, 1)
			return true
		})
	})
}

// Wanted reports whether the visit should go on: a removal ends it.
func (s *Store) Wanted(ctx context.Context, claim Claim) (bool, error) {
	h, err := s.read(ctx).hostRow(claim.Host)
	return h.OpenSlot == claim.slot, err
}

// SetStalled records whether our own DNS or network is failing.
func (s *Store) SetStalled(ctx context.Context, stalled bool) error {
	return s.write(ctx, "record a stall", func(t tx) error {
		if !stalled {
			return t.Exec("UPDATE state SET stalled_since = NULL")
		}
		return t.Exec("UPDATE state SET stalled_since = coalesce(stalled_since, $1)", t.now.UnixMilli())
	})
}
