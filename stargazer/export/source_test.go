package export

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

// census is a Source of servers alone, which may fail after them.
type census struct {
	Source
	servers []server
	failure error
}

func (c census) Servers(context.Context, time.Time) iter.Seq2[server, error] {
	return func(yield func(server, error) bool) {
		for _, s := range c.servers {
			if !yield(s, nil) {
				return
			}
		}
		if c.failure != nil {
			yield(server{}, c.failure)
		}
	}
}

func (census) Now(context.Context) (time.Time, error) { return seen.Add(time.Hour), nil }

func censusOf(servers int) (c census) {
	for i := range servers {
		c.servers = append(c.servers, server{Host: stargazer.Host(fmt.Sprintf("s%d.test", i)), Status: stargazer.Up})
	}
	return c
}

var seen = time.Date(2030, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600))

var bareAndFull = census{servers: []server{{Host: "bare.test", Status: stargazer.Down}, {
	Host: "full.test", Status: stargazer.Up, Suspicion: "odd", FirstSeen: seen, DescribedAt: seen.Add(time.Second), LastVisit: seen.Add(time.Minute),
	DownSince: seen.Add(time.Minute), DownReason: stargazer.DownDNS,
	Location: stargazer.Location{Country: "DE", City: "Köln", ASN: 64500, Network: "Net, Inc.", CDN: "Edge"},
	Description: stargazer.Description{
		Software: "soft", Version: "1.0+x", Title: `=A "B"`, Languages: "de en", OpenRegistrations: stargazer.FlagOf(false),
		Accounts: stargazer.CountOf(3), MonthlyActive: stargazer.CountOf(0), Posts: stargazer.CountOf(9), PeerCount: stargazer.CountOf(4),
		HalfYearActive: stargazer.CountOf(2), Comments: stargazer.CountOf(0), Registration: stargazer.ClosedRegistration, Protocols: "activitypub zot",
	},
}}}

func written(t *testing.T, file File, source Source) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := file.Write(t.Context(), &out, source); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

type server = stargazer.Server
