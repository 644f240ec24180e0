package stats

import (
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// LeastRecentSample is how many random readings a recent share needs.
const LeastRecentSample = 20

// RecentWindow is how far back the readings for a recent share go: three days of a week.
func RecentWindow(s stargazer.Schedule) time.Duration { return s.Revisit / 7 * 3 }

// EarlierBy is how long before a recent share the readings were current by which its servers are
// grouped. Half a rotation before the window, they were as old for the sample as for the rest, on average.
func EarlierBy(s stargazer.Schedule) time.Duration {
	return (queue.TailRest*s.Revisit + RecentWindow(s)) / 2
}

// Recent estimates how the counted servers stood on average from From to At, though most
// were last read weeks ago. The largest are read weekly and are taken in full. For the others
// stand those that the tail's rotation reached in those days.
type Recent struct {
	From, At  time.Time
	largeFrom int64                   // the activity from which a server is read weekly
	random    map[stargazer.Host]bool // the servers whose turn in the rotation fell in the window
}

// RecentOf takes the servers as they stood at a time, and those among them that
// were read at random in the window before it.
func RecentOf(listed iter.Seq[stargazer.Server], readAtRandom []stargazer.Host, s stargazer.Schedule, at time.Time) Recent {
	r := Recent{From: at.Add(-RecentWindow(s)), At: at, random: make(map[stargazer.Host]bool, len(readAtRandom))}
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

// RecentShares are the shares, from 0 to 1, of some servers that have each value, such as a release.
type RecentShares struct {
	From, At            time.Time
	Large, Sample, Rest int64 // servers taken in full, read at random, and stood for
	large               stargazer.Counts[string]
	groups              []readingGroup
}

// readingGroup is the servers that had the same value earlier, counted by their latest value.
type readingGroup struct{ sample, rest stargazer.Counts[string] }

// Shares takes the counted ones of some servers, such as those of one software. ValuesOf
// gives a server's latest value, and the one that it had EarlierBy before, or else its first.
func (r Recent) Shares(servers iter.Seq[stargazer.Server], valuesOf func(stargazer.Server) (latest, earlier string)) RecentShares {
	shares, groups := RecentShares{From: r.From, At: r.At}, map[string]readingGroup{}
	for s := range servers {
		if !s.Counted(r.At) {
			continue
		}
		latest, earlier := valuesOf(s)
		group := groups[earlier]
		switch {
		case s.Activity() >= r.largeFrom:
			shares.Large++
			shares.large.Add(latest, 1)
			continue
		case r.random[s.Host]:
			shares.Sample++
			group.sample.Add(latest, 1)
		default:
			shares.Rest++
			group.rest.Add(latest, 1)
		}
		groups[earlier] = group
	}
	var merged readingGroup
	for _, earlier := range slices.Sorted(maps.Keys(groups)) {
		if group := groups[earlier]; shares.fairlySampled(group) {
			shares.groups = append(shares.groups, group)
		} else {
			merged.sample.Merge(group.sample)
			merged.rest.Merge(group.rest)
		}
	}
	shares.groups = append(shares.groups, merged)
	return shares
}

// fairlySampled reports whether a group has its due part of the sample, within two standard deviations.
// A release that was spreading has not, since the sample's earlier readings all come from the same few days.
func (s RecentShares) fairlySampled(group readingGroup) bool {
	sample := float64(group.sample.Sum())
	expected := (sample + float64(group.rest.Sum())) * float64(s.Sample) / float64(s.Sample+s.Rest)
	return math.Abs(sample-expected) <= 2*math.Sqrt(expected)
}

// Enough reports whether the sample is large enough, or the rest too few to matter.
func (s RecentShares) Enough() bool {
	return s.Sample >= LeastRecentSample || s.Large > 0 && s.Rest <= s.Large/10
}

// Of returns a value's share. It means something only with Enough.
func (s RecentShares) Of(value string) Interval {
	var rest Interval
	seen := s.large[value]
	for _, group := range s.groups {
		hits, sample, others := group.sample[value], group.sample.Sum(), group.rest.Sum()
		switch stayed := float64(group.rest[value]); {
		case sample == 0: // These few are taken as last read, and each may have changed.
			rest = rest.Plus(Interval{stayed, stayed - math.Sqrt(stayed), stayed + math.Sqrt(float64(others)-stayed)})
		case hits > 0 || stayed > 0:
			rest = rest.Plus(AmongRest(float64(hits), sample, others))
		}
		seen += hits
	}
	share := func(rest float64) float64 {
		return min(max(float64(seen)+rest, 0)/float64(max(s.Large+s.Sample+s.Rest, 1)), 1)
	}
	return Interval{share(rest.Estimate), share(rest.Low), share(rest.High)}
}
