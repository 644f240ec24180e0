package stats

import (
	"cmp"
	"iter"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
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
func WideUseOf(listed iter.Seq[stargazer.Server], at time.Time) WideUse {
	w, lastRelease := WideUse{map[softwareBranch]string{}}, map[string]string{} // by domain
	for branch, releases := range hostsByRelease(listed, at) {
		clear(lastRelease)
		domains := map[string]int{} // by release
		for release, hosts := range releases {
			for _, host := range *hosts {
				if domain := host.Domain(); lastRelease[domain] != release {
					lastRelease[domain] = release
					domains[release]++
				}
			}
		}
		for release, running := range domains {
			wide := running >= WideUseDomains && running*100 >= len(lastRelease)*WideUsePercent
			if wide && !strings.Contains(release, "-") && clean.CompareReleases(release, w.newest[branch]) > 0 {
				w.newest[branch] = release
			}
		}
	}
	return w
}

// hostsByRelease reads each version only once, since that is slow and most servers share theirs.
func hostsByRelease(listed iter.Seq[stargazer.Server], at time.Time) map[softwareBranch]map[string]*[]stargazer.Host {
	type softwareVersion struct{ software, version string }
	branches, byVersion := map[softwareBranch]map[string]*[]stargazer.Host{}, map[softwareVersion]*[]stargazer.Host{}
	for s := range listed {
		if !s.Counted(at) {
			continue
		}
		hosts, known := byVersion[softwareVersion{s.Software, s.Version}]
		if !known {
			if release := s.Release(); release != "" {
				branch := softwareBranch{s.Software, clean.BranchOf(release)}
				if branches[branch] == nil {
					branches[branch] = map[string]*[]stargazer.Host{}
				}
				hosts = cmp.Or(branches[branch][release], new([]stargazer.Host))
				branches[branch][release] = hosts
			}
			byVersion[softwareVersion{s.Software, s.Version}] = hosts
		}
		if hosts != nil {
			*hosts = append(*hosts, s.Host)
		}
	}
	return branches
}

// Newer returns the release in wide use that a release is behind, or nothing.
func (w WideUse) Newer(software, release string) string {
	branch := clean.BranchOf(release)
	newest := w.newest[softwareBranch{software, branch}]
	if numbers, stage, _ := strings.Cut(release, "-"); clean.IsDevelopmentStage(stage) {
		release = numbers // Some programs name such a build for the release before it.
	}
	// A server that gives only its branch, as WordPress does, may run any release of it.
	if release == branch || clean.CompareReleases(newest, release) <= 0 {
		return ""
	}
	return newest
}
