package visit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/robots"
)

// Rehearsal is what a first visit would do on a server with a given robots.txt.
type Rehearsal struct {
	Robots    robots.File
	Outcome   stargazer.Outcome
	Reason    string
	NoHistory bool
	// LinkedPath is the NodeInfo link as a visit would ask for it. If a visit
	// would not follow the link, it is empty and Unfollowed says why.
	LinkedPath, Unfollowed string
	Read                   []string // the paths that were asked for, in order
}

// Rehearse runs a visit's own code against a stand-in that has the given
// robots.txt and NodeInfo link, and only the older instance API. It does no I/O.
func Rehearse(ctx context.Context, robotsText []byte, link string, readPeers bool) Rehearsal {
	names := stargazer.Names{Lab: true}
	var host stargazer.Host
	if whole, err := url.Parse(link); err == nil { // a link with a host is taken to be on the server itself
		host, _ = names.Parse(whole.Hostname())
	}
	v := &visit{
		Visitor: &Visitor{config: Config{Clock: noWaits{}}, names: names},
		plan:    stargazer.Plan{Host: cmp.Or(host, "server.example"), ReadPeers: readPeers},
	}
	var r Rehearsal
	if linked, refusal := v.follow(v.urlOf(stargazer.WellKnownPath), v.withScheme(link), nodeInfoDocument); refusal == "" {
		r.LinkedPath = linked.RequestURI()
	} else {
		r.Unfollowed = string(refusal)
	}
	quotedLink, _ := json.Marshal(link) // a string always has a JSON form
	documents := map[string][]byte{
		stargazer.RobotsPath:     robotsText,
		stargazer.WellKnownPath:  slices.Concat([]byte(`{"links":[{"rel":"http://nodeinfo.diaspora.software/ns/schema/2.0","href":`), quotedLink, []byte(`}]}`)),
		stargazer.InstanceV1Path: []byte(`{"title":"Stand-in","version":"1"}`),
		stargazer.PeersPath:      []byte(`[]`),
	}
	documents[r.LinkedPath] = []byte(`{"software":{"name":"stand-in"}}`)
	v.ask = func(_ context.Context, target *url.URL, _ document, read func(io.Reader) error) answer {
		r.Read = append(r.Read, target.RequestURI())
		content, exists := documents[target.RequestURI()]
		if !exists {
			return answer{url: target, status: http.StatusNotFound}
		}
		return answer{url: target, status: http.StatusOK, failure: failureOf(read(bytes.NewReader(content)))}
	}
	report := v.finish(v.run(ctx))
	r.Robots, r.Outcome, r.Reason, r.NoHistory = v.robots.parse(), report.Outcome, report.Reason, report.NoHistory
	return r
}

// noWaits lets a rehearsal pass over Crawl-delay.
type noWaits struct{ stargazer.SystemClock }

func (noWaits) Sleep(context.Context, time.Duration) error { return nil }
