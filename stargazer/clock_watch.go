package stargazer

import "time"

const (
	// ClockTolerance is how far two readings of the clock may disagree although nobody set it.
	ClockTolerance = time.Second
	// LongestStep is how far the clock may be set, in either direction, without having jumped.
	LongestStep = time.Minute
	// longestRestart is how far the clock may be past the latest stored time at a start.
	longestRestart = 3 * time.Minute
	// JumpWait is how long a clock that jumped forward must keep its new time to be believed.
	JumpWait = 2 * time.Minute
	// SettledAfter is how long the clock must run steadily before old rows are tidied away.
	SettledAfter = time.Hour
)

// ClockState is what is wrong with the clock, if anything.
type ClockState struct {
	Jumped bool          // it has jumped forward, and the new time is not believed yet
	Behind time.Duration // how far it is behind the latest stored time
}

// Held reports whether our time stands still at the latest stored one. Visits wait meanwhile.
func (c ClockState) Held() bool { return c.Jumped || c.Behind > 0 }

// FarBehind reports whether the admin should know that the clock is behind.
func (c ClockState) FarBehind() bool { return c.Behind > LongestStep }

// ClockWatch turns one process's readings of the clock into a time that never runs
// backwards. That time stands still while the clock is behind it, and for JumpWait
// after the clock jumped forward. The zero value has seen no reading.
type ClockWatch struct {
	ClockState
	now, wall time.Time     // our time and the clock's, at the last reading
	stored    time.Time     // the latest stored time, as it was last read
	steady    time.Duration // this and the next two are readings of the steady clock
	lastJump  time.Duration // or the first reading
	lastStep  time.Duration // forward
	stepped   bool
	heldFor   time.Duration // how long our time has stood still
	believed  bool          // at some reading
}

// Read returns the watch after a reading of the clock and of the steady clock.
func (w ClockWatch) Read(wall time.Time, steady time.Duration) ClockWatch {
	return w.ReadBeside(w.stored, wall, steady)
}

// ReadBeside is Read for a caller that has also read the latest stored time, which
// other processes raise too. Only a rewind lowers it, and the watch then starts afresh.
func (w ClockWatch) ReadBeside(stored, wall time.Time, steady time.Duration) ClockWatch {
	if w.wall.IsZero() || stored.Before(w.stored) {
		w = ClockWatch{wall: wall, steady: steady, lastJump: steady}
	}
	passed := steady - w.steady
	step := wall.Sub(w.wall.Add(passed))
	if step.Abs() > LongestStep {
		w.lastJump = steady
	}
	if step > ClockTolerance {
		w.lastStep, w.stepped = steady, true
	}
	if w.Held() {
		w.heldFor += passed
	}
	latest, allowed := Later(w.Now(steady), stored), longestRestart
	if w.believed {
		allowed = LongestStep
	}

	w.wall, w.stored, w.steady, w.ClockState = wall, stored, steady, ClockState{}
	switch {
	case latest.Sub(wall) > ClockTolerance:
		w.now, w.Behind = latest, latest.Sub(wall)
	case !latest.IsZero() && wall.Sub(latest.Add(w.heldFor)) > allowed && steady-w.lastJump < JumpWait:
		w.now, w.Jumped = latest, true
	default:
		w.now, w.heldFor, w.believed = Later(wall, Later(w.now, stored)), 0, true
	}
	return w
}

// Now returns our time at a later reading of the steady clock.
func (w ClockWatch) Now(steady time.Duration) time.Time {
	if w.Held() || w.now.IsZero() {
		return w.now
	}
	return w.now.Add(steady - w.steady)
}

// SteppedWithin reports whether the clock was set forward so lately that a wait
// of that length may seem to be over when it is not.
func (w ClockWatch) SteppedWithin(wait time.Duration) bool {
	return w.stepped && w.steady-w.lastStep < wait
}

// Settled reports whether the clock has run steadily for SettledAfter.
func (w ClockWatch) Settled() bool { return !w.Held() && w.steady-w.lastJump >= SettledAfter }
