package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
)

// Adoption follows the releases of one software over time.
type Adoption struct {
	software string
	spells   []spell
}

// spell is a time in which a counted server ran one release.
type spell struct {
	from, until time.Time // until is the first moment after it
	release     string
	witness     Witness
}

// NewAdoption returns an adoption that has seen no server yet.
func NewAdoption(software string) *Adoption { return &Adoption{software: software} }

// Add takes in one server. Reading a release from a version is slow, so the caller says how.
func (a *Adoption) Add(timeline stargazer.Timeline, releaseOf func(*stargazer.Server) string) {
	var open spell
	for at, state := range timeline.States { // The last state never counts, so every spell ends.
		runs := state.Software == a.software && state.Counted(at)
		if !open.from.IsZero() && (!runs || releaseOf(state) != open.release) {
			open.until = at
			a.spells, open.from = append(a.spells, open), time.Time{}
		}
		if runs && open.from.IsZero() {
			if open.from, open.release = at, releaseOf(state); open.witness.domain == "" {
				open.witness = WitnessOf(state)
			}
		}
	}
}

// ReleaseCounts is a software's counted servers at one time.
type ReleaseCounts struct {
	At       time.Time
	Releases stargazer.Counts[string]
	WideUse  WideUse
}

// At counts the servers at a moment of a census whose first weeks end at the given time.
func (a *Adoption) At(at, firstWeeksEnd time.Time) ReleaseCounts {
	releases, witnesses := stargazer.Counts[string]{}, NewWitnesses(at, firstWeeksEnd)
	for i := range a.spells {
		if s := &a.spells[i]; !s.from.After(at) && s.until.After(at) {
			releases[s.release]++
			witnesses.Add(s.witness, s.release)
		}
	}
	return ReleaseCounts{at, releases, witnesses.WideUse()}
}

// UpToDate returns the servers that are not behind, and all whose release is known.
// Both are 0 while no release is in wide use, since nobody can then be told behind.
func (c ReleaseCounts) UpToDate() (current, known int64) {
	for release, servers := range c.Releases {
		if release == "" || c.WideUse.Latest == "" {
			continue
		}
		if known += servers; c.WideUse.Newer(release) == "" {
			current += servers
		}
	}
	return current, known
}

// Newest returns the latest release in wide use, and those that have begun to spread since. Anyone can make up
// a version, so they are only two on its branch and one on a later one: those that we saw most servers
// upgrade to, or else the commonest. None is a pre-release.
func (c ReleaseCounts) Newest() (newest []string) {
	latest := c.WideUse.Latest
	if latest != "" {
		newest = append(newest, latest)
	}
	room := map[bool]int{true: 2, false: 1}
	for _, release := range slices.SortedFunc(maps.Keys(c.Releases), func(a, b string) int {
		return cmp.Or(c.WideUse.upgrades[b]-c.WideUse.upgrades[a], cmp.Compare(c.Releases[b], c.Releases[a]), clean.CompareReleases(b, a))
	}) {
		onBranch := clean.BranchOf(release) == clean.BranchOf(latest)
		if release != "" && !strings.Contains(release, "-") && clean.CompareReleases(release, latest) > 0 && room[onBranch] > 0 {
			newest = append(newest, release)
			room[onBranch]--
		}
	}
	return newest
}
