package stats

import (
	"maps"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
)

// A release is in wide use when enough witnesses run it. A witness is a registrable domain,
// since domains cost money and subdomains do not.
const (
	// It needs WideUseDomains, and either WideUsePercent of its branch or ManyDomains.
	WideUseDomains, WideUsePercent, ManyDomains = 5, 5, 15
	// NewcomersPerWitness servers make one witness, if we found them after the first weeks and never saw them upgrade.
	NewcomersPerWitness = 5
	// LongestSkip is how far a release's third number may be above those that others
	// on its branch run, unless we saw servers upgrade to it.
	LongestSkip = 20
	// A branch has been left once it is this many branches behind.
	BranchesUntilLeft = 3
	// So has an older one that hardly anyone runs, where DomainsToTellDeserted witnesses can tell.
	DomainsToTellDeserted = 100
)

// testimony is how far we believe a domain about its release. It rises with the value.
type testimony int8

const (
	newcomer testimony = iota + 1
	foundEarly
	seenToUpgrade
)

// Witnesses are the domains that run each release of one software.
type Witnesses struct {
	at, firstWeeksEnd time.Time
	domains           map[string]map[string]testimony // by release
}

// NewWitnesses returns none yet, for a moment of a census whose first weeks end at the given time.
func NewWitnesses(at, firstWeeksEnd time.Time) Witnesses {
	return Witnesses{at, firstWeeksEnd, map[string]map[string]testimony{}}
}

// Witness is what is needed of a server to weigh its word.
type Witness struct {
	domain                string
	firstSeen, upgradedAt time.Time
}

// WitnessOf returns a server as a witness.
func WitnessOf(s *stargazer.Server) Witness {
	return Witness{s.Host.Domain(), s.FirstSeen, s.UpgradedAt}
}

// Add takes in a counted server.
func (w Witnesses) Add(s Witness, release string) {
	own := newcomer
	switch {
	case release == "":
		return
	case !s.upgradedAt.IsZero() && !s.upgradedAt.After(w.at):
		own = seenToUpgrade
	case s.firstSeen.Before(w.firstWeeksEnd):
		own = foundEarly
	}
	if w.domains[release] == nil {
		w.domains[release] = map[string]testimony{}
	}
	w.domains[release][s.domain] = max(w.domains[release][s.domain], own)
}

// count returns the witnesses of a release, in parts of which a newcomer has one, and those that we saw upgrade.
func (w Witnesses) count(release string) (parts, upgraded int) {
	for _, testimony := range w.domains[release] {
		if parts++; testimony > newcomer {
			parts += NewcomersPerWitness - 1
		}
		if testimony == seenToUpgrade {
			upgraded++
		}
	}
	return parts, upgraded
}

// WideUse knows which releases of one software are in wide use. The zero value knows of none.
type WideUse struct {
	newest   map[string]string // by branch
	branches []string          // those with such a release, oldest first
	patched  bool              // its branches get releases of their own
	common   map[string]bool   // the branches that are not rare; nil if too few witnesses can tell
	upgrades map[string]int    // the domains that we saw upgrade, by release
	// Latest is the newest of them, on a branch that is itself not rare.
	Latest string
}

// WideUse weighs the witnesses. A pre-release is never in wide use.
func (w Witnesses) WideUse() WideUse {
	onBranch, all := map[string]int{}, 0
	for release := range w.domains {
		parts, _ := w.count(release)
		onBranch[clean.BranchOf(release)], all = onBranch[clean.BranchOf(release)]+parts, all+parts
	}
	use, highest := WideUse{newest: map[string]string{}, upgrades: map[string]int{}}, map[string]int{} // the third numbers that are believed, by branch
	if all >= DomainsToTellDeserted*NewcomersPerWitness {
		use.common = map[string]bool{}
		for branch, parts := range onBranch {
			use.common[branch] = 100*parts >= WideUsePercent*all
		}
	}
	for _, release := range slices.SortedFunc(maps.Keys(w.domains), clean.CompareReleases) {
		branch := clean.BranchOf(release)
		numbers, length := clean.NumbersOf(release)
		parts, upgraded := w.count(release)
		use.upgrades[release] = upgraded
		if before, found := highest[branch]; found && numbers[2] > before+LongestSkip && upgraded < WideUseDomains {
			continue
		}
		highest[branch] = numbers[2]
		if strings.Contains(release, "-") || !enough(parts, onBranch[branch]) {
			continue
		}
		if use.newest[branch] == "" {
			use.branches = append(use.branches, branch)
		}
		if use.newest[branch], use.patched = release, use.patched || length > 2; 100*onBranch[branch] >= WideUsePercent*all {
			use.Latest = release
		}
	}
	return use
}

func enough(parts, onBranch int) bool {
	return parts >= ManyDomains*NewcomersPerWitness || parts >= WideUseDomains*NewcomersPerWitness && 100*parts >= WideUsePercent*onBranch
}

// Newer returns the release in wide use that a release is behind, or nothing. That is the
// newest of its branch or, if the branch has been left, the latest of all.
func (w WideUse) Newer(release string) string {
	branch := clean.BranchOf(release)
	if numbers, stage, _ := strings.Cut(release, "-"); clean.IsDevelopmentStage(stage) {
		release = numbers // Some programs name such a build for the release before it.
	}
	newest := w.newest[branch]
	switch {
	case release == "":
		return ""
	case !w.patched, w.branchesSince(branch) >= BranchesUntilLeft: // With no patches, each release replaces the one before.
		newest = w.Latest
	case newest == "" && w.common != nil && !w.common[branch] && branch != clean.BranchOf(w.Latest):
		newest = w.Latest
	case release == branch: // A server that gives only its branch, as WordPress does, may run any release of it.
		return ""
	}
	if clean.CompareReleases(newest, release) <= 0 {
		return ""
	}
	return newest
}

// branchesSince counts the branches after one, up to the latest. The numbers may prove more than are in wide use.
func (w WideUse) branchesSince(branch string) (count int) {
	latest := clean.BranchOf(w.Latest)
	for _, other := range w.branches {
		if clean.CompareReleases(branch, other) < 0 && clean.CompareReleases(other, latest) <= 0 {
			count++
		}
	}
	from, _ := clean.NumbersOf(branch)
	switch to, _ := clean.NumbersOf(latest); {
	case to[0] == from[0]:
		return max(count, to[1]-from[1])
	case to[0] > from[0]:
		return max(count, to[0]-from[0]+max(to[1]-1, 0)) // Some programs start each line at 1, and others at 0.
	}
	return 0
}
