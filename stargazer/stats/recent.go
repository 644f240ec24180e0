package stats

import (
	"iter"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// LeastRecentSample is how many random readings a recent share needs.
const LeastRecentSample = 20

// RecentWindow is how far back the readings for a recent share go: three days of a week.
func RecentWindow(s stargazer.Schedule) time.Duration { return s.Revisit / 7 * 3 }

// Recent estimates how the counted servers stand now, though most were last read
// weeks ago. The largest are read weekly and are taken in full. For the others
// stand those that the tail's rotation reached in the last few days.
type Recent struct {
	At        time.Time
	largeFrom int64                   // the activity from which a server is read weekly
	random    map[stargazer.Host]bool // the servers whose turn in the rotation fell in the window
}

// RecentOf takes the servers as they stood at a time, and those among them that
// were read at random in the window before it.
func RecentOf(listed iter.Seq[stargazer.Server], readAtRandom []stargazer.Host, at time.Time) Recent {
	r := Recent{At: at, random: make(map[stargazer.Host]bool, len(readAtRandom))}
	for _, host := range readAtRandom {
		r.random[host] = true
	}
	var activities []int64
	for s := range listed {
		if s.Counted(at) {
			activities = append(activities, s.Activity())
		}
	}
	if slices.Sort(activities); len(activities) > queue.LargeServers {
		r.largeFrom = activities[len(activities)-queue.LargeServers]
	}
	return r
}

// RecentShares are the shares, from 0 to 1, of some servers that are in each group.
type RecentShares struct {
	Large, Sample, Rest int64 // servers taken in full, read at random, and stood for
	large, sample       stargazer.Counts[string]
}

// Shares sorts the counted ones of the given servers, such as those of one software, into groups.
func (r Recent) Shares(servers iter.Seq[stargazer.Server], groupOf func(stargazer.Server) string) RecentShares {
	shares := RecentShares{large: stargazer.Counts[string]{}, sample: stargazer.Counts[string]{}}
	for s := range servers {
		switch {
		case !s.Counted(r.At):
		case s.Activity() >= r.largeFrom:
			shares.Large++
			shares.large[groupOf(s)]++
		case r.random[s.Host]:
			shares.Sample++
			shares.sample[groupOf(s)]++
		default:
			shares.Rest++
		}
	}
	return shares
}

// Enough reports whether the sample is large enough, or the rest too few to matter.
func (s RecentShares) Enough() bool {
	return s.Sample >= LeastRecentSample || s.Large > 0 && s.Rest <= s.Large/10
}

// Of returns a group's share. It means something only with Enough.
func (s RecentShares) Of(group string) Interval {
	rest := AmongRest(float64(s.sample[group]), s.Sample, s.Rest)
	seen, all := float64(s.large[group]+s.sample[group]), float64(max(s.Large+s.Sample+s.Rest, 1))
	return Interval{(seen + rest.Estimate) / all, (seen + rest.Low) / all, (seen + rest.High) / all}
}
