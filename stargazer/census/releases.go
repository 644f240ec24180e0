package census

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/stats"
)

// softwareServers are the listed servers of one software.
type softwareServers struct {
	servers []*packedServer
	learn   sync.Once
	wideUse stats.WideUse
}

var bySoftware = Once(func(c *Census) map[string]*softwareServers {
	all := map[string]*softwareServers{}
	for _, p := range c.servers {
		name := p.description.Value().Software
		software := all[name]
		if software == nil {
			software = &softwareServers{}
			all[name] = software
		}
		software.servers = append(software.servers, p)
	}
	return all
})

// Behind returns the release in wide use that a server is behind, or nothing.
// After the first call for its software on a census, it costs a look-up.
func (c *Census) Behind(s stargazer.Server) string { return c.WideUse(s.Software).Newer(s.Release()) }

// WideUse returns which releases of a software are in wide use.
func (c *Census) WideUse(name string) stats.WideUse {
	software := bySoftware(c)[name]
	if software == nil {
		return stats.WideUse{}
	}
	software.learn.Do(func() {
		witnesses, releaseOf := stats.NewWitnesses(c.At, c.firstWeeksEnd()), releaseReader()
		for s := range c.Running(name) {
			if s.Counted(c.At) {
				witnesses.Add(stats.WitnessOf(&s), releaseOf(&s))
			}
		}
		software.wideUse = witnesses.WideUse()
	})
	return software.wideUse
}

func (c *Census) firstWeeksEnd() time.Time { return c.FirstSeen().Add(c.schedule.FirstWeeks()) }

// releaseReader returns Server.Release with a memory, since reading a version is slow and most servers share theirs.
func releaseReader() func(*stargazer.Server) string {
	releases := map[[2]string]string{}
	return func(s *stargazer.Server) string {
		release, known := releases[[2]string{s.Software, s.Version}]
		if !known {
			release = s.Release()
			releases[[2]string{s.Software, s.Version}] = release
		}
		return release
	}
}

// Running yields the listed servers of one software.
func (c *Census) Running(name string) iter.Seq[stargazer.Server] {
	running := Census{}
	if software := bySoftware(c)[name]; software != nil {
		running.servers = software.servers
	}
	return running.All
}

// Releases are the counted servers of one software. Its groups come newest
// first, and end with that of the servers whose release is unknown.
type Releases struct {
	stats.Sums
	Branches, Releases []ReleaseGroup
	Recent             stats.RecentShares // by release
	Counts             stats.ReleaseCounts
	// RecentlyUpToDate is the share in the last few days, of the servers whose release is known; nil while the sample is too small.
	RecentlyUpToDate *stats.Interval
}

// ReleaseGroup is the servers on one release or branch.
type ReleaseGroup struct {
	stats.NamedSums
	Recent *stats.Interval // its share in the last few days; nil while the sample is too small
	Behind string          // of a release: the newer one in wide use that it is behind
}

// Releases adds up one software's servers by branch and by release.
func (r *Reader) Releases(ctx context.Context, c *Census, software string) (Releases, error) {
	recent, err := r.Recent(ctx, c)
	if err != nil {
		return Releases{}, err
	}
	var all Releases
	var hosts []stargazer.Host
	servers, branches, releases, releaseOf := c.Running(software), groups{}, groups{}, releaseReader()
	for s := range servers {
		if s.Counted(c.At) {
			all.Add(&s)
			releases.add(releaseOf(&s), &s)
			branches.add(clean.BranchOf(releaseOf(&s)), &s)
			hosts = append(hosts, s.Host)
		}
	}
	readings, err := r.store.EarlierReadings(ctx, hosts, c.At.Add(-stats.EarlierBy(c.schedule)))
	if err != nil {
		return Releases{}, err
	}
	earlier := make(map[stargazer.Host]string, len(readings))
	for i := range readings {
		earlier[readings[i].Host] = releaseOf(&readings[i])
	}
	all.Recent = recent.Shares(servers, func(s stargazer.Server) (string, string) { return releaseOf(&s), earlier[s.Host] })
	byBranch := recent.Shares(servers, func(s stargazer.Server) (string, string) {
		return clean.BranchOf(releaseOf(&s)), clean.BranchOf(earlier[s.Host])
	})
	all.Branches, all.Releases = newestFirst(branches, byBranch), newestFirst(releases, all.Recent)
	all.Counts = stats.ReleaseCounts{At: c.At, Releases: stargazer.Counts[string]{}, WideUse: c.WideUse(software)}
	newer := map[string]string{}
	for release, group := range releases {
		all.Counts.Releases[release], newer[release] = group.Servers, all.Counts.WideUse.Newer(release)
	}
	for i, release := range all.Releases {
		all.Releases[i].Behind = newer[release.Name]
	}
	withRelease := func(yield func(stargazer.Server) bool) {
		servers(func(s stargazer.Server) bool { return releaseOf(&s) == "" || yield(s) })
	}
	// The servers are grouped by the release that they had, and told apart by what they are behind now.
	if shares := recent.Shares(withRelease, func(s stargazer.Server) (string, string) { return newer[releaseOf(&s)], earlier[s.Host] }); shares.Enough() {
		all.RecentlyUpToDate = new(shares.Of(""))
	}
	return all, nil
}

// mostReleases bounds a page or an answer, since servers name their own versions.
const mostReleases = 500

// newestFirst keeps the largest groups, and sorts them.
func newestFirst(g groups, shares stats.RecentShares) []ReleaseGroup {
	ranked := g.ranked()
	sorted := make([]ReleaseGroup, min(len(ranked), mostReleases))
	for i := range sorted {
		if sorted[i].NamedSums = ranked[i]; shares.Enough() {
			sorted[i].Recent = new(shares.Of(ranked[i].Name))
		}
	}
	slices.SortFunc(sorted, func(a, b ReleaseGroup) int { return clean.CompareReleases(b.Name, a.Name) })
	return sorted
}
