package web

import (
	"time"
	"unique"

	"example.org/stargazer/stargazer"
)

// entry is a listed server in a third of the room. What many servers have in
// common is interned. An entry never changes, so censuses share them.
type entry struct {
	host  stargazer.Host
	title string
	words string // folded for search: the title, and the name in its own script

	program  unique.Handle[program]
	traits   unique.Handle[traits]
	location unique.Handle[stargazer.Location]

	accounts, monthlyActive, posts, peers int64 // -1 for unknown
	firstSeen, describedAt, lastVisit     moment
}

type program struct{ software, version string }

type traits struct {
	status            stargazer.Status
	suspicion         stargazer.Suspicion
	languages         string
	openRegistrations stargazer.Flag
}

// moment is a time in Unix milliseconds. The zero time survives the round trip.
type moment int64

func (m moment) time() time.Time { return time.UnixMilli(int64(m)).UTC() }

func entryOf(s stargazer.Server) *entry {
	return &entry{
		host: s.Host, title: s.Title, words: searchWords(s),
		program:  unique.Make(program{s.Software, s.Version}),
		traits:   unique.Make(traits{s.Status, s.Suspicion, s.Languages, s.OpenRegistrations}),
		location: unique.Make(s.Location),
		accounts: packed(s.Accounts), monthlyActive: packed(s.MonthlyActive), posts: packed(s.Posts), peers: packed(s.PeerCount),
		firstSeen: moment(s.FirstSeen.UnixMilli()), describedAt: moment(s.DescribedAt.UnixMilli()), lastVisit: moment(s.LastVisit.UnixMilli()),
	}
}

func packed(c stargazer.Count) int64 {
	if !c.Known {
		return -1
	}
	return c.N
}

func (e *entry) server() stargazer.Server {
	program, traits := e.program.Value(), e.traits.Value()
	return stargazer.Server{
		Host: e.host, Status: traits.status, Suspicion: traits.suspicion, Location: e.location.Value(),
		Description: stargazer.Description{
			Software: program.software, Version: program.version, Title: e.title,
			Languages: traits.languages, OpenRegistrations: traits.openRegistrations,
			Accounts: stargazer.CountOf(e.accounts), MonthlyActive: stargazer.CountOf(e.monthlyActive),
			Posts: stargazer.CountOf(e.posts), PeerCount: stargazer.CountOf(e.peers),
		},
		FirstSeen: e.firstSeen.time(), DescribedAt: e.describedAt.time(), LastVisit: e.lastVisit.time(),
	}
}
