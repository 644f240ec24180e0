package census

import (
	"context"
	"iter"
	"slices"
	"sync"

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

// Behind returns the newer release of a server's branch that is in wide use, or
// nothing. After the first call for its software on a census, it costs a look-up.
func (c *Census) Behind(s stargazer.Server) string { return c.newer(s.Software, s.Release()) }

func (c *Census) newer(name, release string) string {
	software := bySoftware(c)[name]
	if software == nil {
		return ""
	}
	software.learn.Do(func() { software.wideUse = stats.WideUseOf(c.Running(name), c.At) })
	return software.wideUse.Newer(name, release)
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
}

// ReleaseGroup is the servers on one release or branch.
type ReleaseGroup struct {
	stats.NamedSums
	Recent *stats.Interval // its share in the last few days; nil while the sample is too small
	Behind string          // of a release: the newer one of its branch that is in wide use
}

// Releases adds up one software's servers by branch and by release.
func (r *Reader) Releases(ctx context.Context, c *Census, software string) (Releases, error) {
	recent, err := r.Recent(ctx, c)
	if err != nil {
		return Releases{}, err
	}
	var all Releases
	servers, branches, releases := c.Running(software), groups{}, groups{}
	for s := range servers {
		if s.Counted(c.At) {
			release := s.Release()
			all.Add(&s)
			releases.add(release, &s)
			branches.add(clean.BranchOf(release), &s)
		}
	}
	all.Recent = recent.Shares(servers, stargazer.Server.Release)
	all.Branches, all.Releases = newestFirst(branches, recent.Shares(servers, stargazer.Server.Branch)), newestFirst(releases, all.Recent)
	for i, release := range all.Releases {
		all.Releases[i].Behind = c.newer(software, release.Name)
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
