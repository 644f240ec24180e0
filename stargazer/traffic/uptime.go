package traffic

import (
	"math/bits"
	"time"

	"example.org/stargazer/stargazer"
)

const (
	// MinutesPerDay is the length of a day in UTC.
	MinutesPerDay = 24 * 60
	// minutesExcused may be missing from a whole day. Senders retry across so
	// short a gap, and a busy database can delay the note of a minute.
	minutesExcused = 5
)

// Minutes is a set of a day's minutes, a bit for each.
type Minutes []byte

// MinutesOf returns the minutes of a day that a period touches, both ends included.
func MinutesOf(day stargazer.Day, from, to time.Time) Minutes {
	minutes, start := make(Minutes, MinutesPerDay/8), day.Start()
	for i := range MinutesPerDay {
		if at := start.Add(time.Duration(i) * time.Minute); at.Add(time.Minute).After(from) && !at.After(to) {
			minutes[i/8] |= 1 << (i % 8)
		}
	}
	return minutes
}

// Uptime is how much of a day was counted. Its JSON form is stored.
type Uptime struct {
	// Minutes are those in which some counting process ran and could store. They
	// are a set, so that replicas do not add up.
	Minutes Minutes `json:"minutes,omitempty"`
	// Unrecorded marks a day that began under a release which kept neither
	// minutes nor refusals. First marks the earliest such day.
	Unrecorded bool `json:"unrecorded,omitempty"`
	First      bool `json:"first,omitempty"`
	// Misdated marks a day that may hold other days' deliveries, because the clock was wrong.
	Misdated bool `json:"misdated,omitempty"`
}

// With adds minutes.
func (u Uptime) With(minutes Minutes) Uptime {
	union := make(Minutes, max(len(u.Minutes), len(minutes)))
	copy(union, u.Minutes)
	for i, eight := range minutes {
		union[i] |= eight
	}
	u.Minutes = union
	return u
}

// Counted is the number of minutes.
func (u Uptime) Counted() stargazer.Count {
	if u.Unrecorded {
		return stargazer.Count{}
	}
	n := 0
	for _, eight := range u.Minutes {
		n += bits.OnesCount8(eight)
	}
	return stargazer.CountOf(int64(n))
}

// Partial reports whether a day was counted only in part, once that much time has passed since it began.
func (u Uptime) Partial(passed time.Duration) stargazer.Flag {
	if u.Misdated {
		return stargazer.FlagOf(true)
	}
	if u.Unrecorded {
		return stargazer.Flag{Yes: u.First, Known: u.First}
	}
	return stargazer.FlagOf(min(int64(passed/time.Minute), MinutesPerDay)-u.Counted().N > minutesExcused)
}
