package stargazer

import "time"

// Day is a day in UTC, as YYYY-MM-DD.
type Day string

// DayOf returns the day that holds t.
func DayOf(t time.Time) Day { return Day(t.UTC().Format(time.DateOnly)) }

// LastDayBy returns the last day that is over at a time. That includes the day of which it is the last moment.
func LastDayBy(at time.Time) Day { return DayOf(at.Add(time.Millisecond)).Plus(-1) }

// Start is the day's first moment.
func (d Day) Start() time.Time {
	start, _ := time.Parse(time.DateOnly, string(d)) // a Day comes from DayOf
	return start
}

// End is the day's last moment, for which its date stands.
func (d Day) End() time.Time { return d.Plus(1).Start().Add(-time.Millisecond) }

// Plus returns the day that many days later.
func (d Day) Plus(days int) Day { return DayOf(d.Start().AddDate(0, 0, days)) }

// Since returns how many days lie between an earlier day and this one.
func (d Day) Since(earlier Day) int { return int(d.Start().Sub(earlier.Start()) / (24 * time.Hour)) }
