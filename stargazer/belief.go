package stargazer

import "time"

const (
	// ClockTolerance is how far a clock may stray between two readings without having jumped.
	ClockTolerance = time.Second
	// ClockProbation is how long a clock that jumped must keep its new time to be believed.
	ClockProbation = 30 * time.Minute
	// GapProbation takes its place when nothing measured the gap, as after a machine
	// was off. It is shorter, because such a gap is usually real.
	GapProbation = 10 * time.Minute
	// usualGap is believed although nothing measured it. It covers a reboot, and
	// the minute between two writes of a replica on another machine.
	usualGap = 3 * time.Minute
	// harmlessOffset is too small to make a certificate look expired.
	harmlessOffset = time.Minute
)

// Steady is a reading of a clock that nobody can set. Two readings can be
// compared only if they have the same Boot.
type Steady struct {
	Boot    string        `json:"boot"`
	Elapsed time.Duration `json:"elapsed"`
}

// Belief is the time that we go by, as it stood at one reading of the clocks. It
// is the wall clock's time unless that has jumped. Its JSON form is stored.
type Belief struct {
	Time   time.Time `json:"time"`
	Steady Steady    `json:"steady"`
	// Offset is how far the wall clock is ahead of Time. It is zero unless the
	// wall clock is in doubt, and has been the same from Since on.
	Offset time.Duration `json:"offset"`
	Since  time.Time     `json:"since"`
	// Guessed means that Time resumed from the last time stored, after a gap of unknown length.
	Guessed bool `json:"guessed"`
	// Stepped is the sum of all jumps that were believed.
	Stepped time.Duration `json:"stepped"`
}

// At returns the believed time at another reading of the same steady clock.
func (b Belief) At(steady Steady) time.Time { return b.Time.Add(steady.Elapsed - b.Steady.Elapsed) }

// Follow returns the belief after a reading of the clocks. b is the stored belief,
// which all processes share, and own is the last that this process held. Either
// may be zero. Follow never believes a jump; Settle does.
func (b Belief) Follow(own Belief, wall time.Time, steady Steady) Belief {
	next := Belief{Time: wall, Steady: steady, Stepped: b.Stepped}
	if b.Time.IsZero() {
		return next
	}
	expected, guessed := b.Time, true
	switch {
	case b.Steady.Boot == steady.Boot:
		expected, guessed = b.At(steady), b.Guessed
	case own.Steady.Boot == steady.Boot && (!own.Guessed || b.Guessed):
		expected, guessed = own.At(steady).Add(b.Stepped-own.Stepped), own.Guessed
	}
	expected = Later(expected, b.Time)
	fits := func(t time.Time) bool {
		ahead := t.Sub(expected)
		return ahead >= -ClockTolerance && (ahead <= ClockTolerance || guessed && ahead <= usualGap)
	}
	switch asBefore := wall.Add(-b.Offset); {
	case fits(wall):
	case fits(asBefore):
		next.Time, next.Offset, next.Since, next.Guessed = asBefore, b.Offset, b.Since, guessed && b.Guessed
	default:
		next.Time, next.Offset, next.Since, next.Guessed = expected, wall.Sub(expected), expected, guessed
	}
	return next
}

// Settle believes a wall clock that has kept its new time for long enough.
func (b Belief) Settle() Belief {
	probation := ClockProbation
	if b.Guessed {
		probation = GapProbation
	}
	if b.Offset == 0 || b.Time.Sub(b.Since) < probation {
		return b
	}
	return Belief{Time: b.Time.Add(b.Offset), Steady: b.Steady, Stepped: b.Stepped + b.Offset}
}

// HoldsVisits reports whether visits must wait, since they might be misdated or
// find every certificate expired. The machine's own clock judges certificates, and
// with PostgreSQL it is not the wall clock that the belief follows.
func (b Belief) HoldsVisits(steady Steady, machine time.Time) bool {
	return b.Guessed || b.Offset.Abs() > harmlessOffset || machine.Sub(b.At(steady)).Abs() > LongLeap
}

// NeedsAdmin reports whether the clock holds visits up for longer than a reboot does:
// a jump has lasted, or the machine's clock and PostgreSQL's disagree.
func (b Belief) NeedsAdmin(steady Steady, machine time.Time) bool {
	return !b.Guessed && b.HoldsVisits(steady, machine) && (b.Offset == 0 || b.At(steady).Sub(b.Since) >= GapProbation)
}

// LikelyAt returns the wall clock's time after a gap that nothing measured, for as long
// as that is not believed. Such a gap is usually real, so deliveries are dated by it.
func (b Belief) LikelyAt(steady Steady) (likely time.Time, afterGap bool) {
	return b.At(steady).Add(b.Offset).UTC(), b.Guessed && b.Offset > 0
}

// LongLeap is the largest error of a clock that is simply waited out once it is corrected.
const LongLeap = 24 * time.Hour

// Leap is a jump forward that was believed.
type Leap struct{ From, To time.Time }

// Misdated reports whether the stored times that lie in the future, from first to
// last, came from a clock that was ahead. Otherwise it may be the present clock that
// is wrong, and true history must not be given new dates.
func Misdated(now, first, last time.Time, leaps []Leap) bool {
	ahead := last.Sub(now)
	if ahead <= LongLeap {
		return false
	}
	for _, leap := range leaps {
		skipped, undone := now.Before(leap.To), (leap.To.Sub(leap.From)-ahead).Abs() <= LongLeap
		if !now.Before(leap.From) && (skipped || undone) {
			return true
		}
	}
	// No leap is on record if the clock was wrong from the first start, or under an older release.
	return first.Sub(now) > LongLeap && last.Sub(first) <= Promised.Revisit
}
