package stargazer

import (
	"iter"
	"strings"
	"time"
)

// A release is in wide use when enough registrable domains run it, both in number
// and among those on its branch. Domains cost money, where subdomains do not.
const (
	WideUseDomains = 5
	WideUsePercent = 5
)

type softwareBranch struct{ software, branch string }

// WideUse knows the newest release in wide use on each branch of each software.
type WideUse struct{ newest map[softwareBranch]string }

// WideUseOf learns it from the servers that count at a time. A pre-release is never in wide use.
func WideUseOf(listed iter.Seq[Server], at time.Time) WideUse {
	type domains = map[string]bool
	onBranch, onRelease := map[softwareBranch]domains{}, map[softwareBranch]map[string]domains{}
	for s := range listed {
		release := s.Release()
		if release == "" || !s.Counted(at) {
			continue
		}
		key, domain := softwareBranch{s.Software, BranchOf(release)}, s.Host.Domain()
		if onBranch[key] == nil {
			onBranch[key], onRelease[key] = domains{}, map[string]domains{}
		}
		if onRelease[key][release] == nil {
			onRelease[key][release] = domains{}
		}
		onBranch[key][domain], onRelease[key][release][domain] = true, true
	}
	w := WideUse{map[softwareBranch]string{}}
	for key, releases := range onRelease {
		for release, running := range releases {
			wide := len(running) >= WideUseDomains && len(running)*100 >= len(onBranch[key])*WideUsePercent
			if wide && !strings.Contains(release, "-") && CompareReleases(release, w.newest[key]) > 0 {
				w.newest[key] = release
			}
		}
	}
	return w
}

// Newer returns the release in wide use that a release is behind, or nothing.
func (w WideUse) Newer(software, release string) string {
	branch := BranchOf(release)
	newest := w.newest[softwareBranch{software, branch}]
	if numbers, stage, _ := strings.Cut(release, "-"); isDevelopmentStage(stage) {
		release = numbers // Some programs name such a build for the release before it.
	}
	// A server that gives only its branch, as WordPress does, may run any release of it.
	if release == branch || CompareReleases(newest, release) <= 0 {
		return ""
	}
	return newest
}
