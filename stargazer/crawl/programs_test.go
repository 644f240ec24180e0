package crawl_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

// What a visit should conclude of a server.
const (
	listed   = stargazer.Up
	keepsOut = stargazer.OptedOut
	missed   = stargazer.Status("") // the public sees nothing of it
)

// The requests of a visit, in order and separated by spaces.
const (
	robotsOnly  = "/robots.txt"
	toWellKnown = robotsOnly + " /.well-known/nodeinfo"
	thenV2      = " /api/v2/instance /api/v1/instance/peers"
	thenV2AndV1 = " /api/v2/instance /api/v1/instance /api/v1/instance/peers"
)

func toNodeInfo(path string) string { return toWellKnown + " " + path }

// programCase is one program, installed in one way. Every server has 120
// accounts, 30 of them active, and 900 posts.
type programCase struct {
	software string
	how      string // empty for the program as it ships
	site     lab.Site

	want   stargazer.Status
	counts string        // accounts, active accounts, posts and peers; "?" is unknown
	asked  string        // every request that the server may get
	delay  time.Duration // between two requests
}

var onePeer = lab.Site{Peers: []string{"peer.test"}}

var programCases = []programCase{
	{"mastodon", "", onePeer, listed, "120 30 900 1", toNodeInfo("/nodeinfo/2.0") + thenV2, 0},
	{"mastodon", "with sign-ups under approval", lab.Site{Approval: true}, listed, "120 30 900 ?", toNodeInfo("/nodeinfo/2.0") + thenV2, 0},
	{"hometown", "", onePeer, listed, "120 30 900 1", toNodeInfo("/nodeinfo/2.0") + thenV2, 0},

	{"wordpress", "", lab.Site{}, listed, "120 30 900 ?", toNodeInfo("/wp-json/activitypub/1.0/nodeinfo") + thenV2AndV1, 0},
	wordPressAt("", "/wp-json/activitypub/1.0/nodeinfo/2.1"),
	wordPressAt("", "/wp-json/nodeinfo/2.2"),
	wordPressAt("", "/index.php/wp-json/activitypub/1.0/nodeinfo"),
	wordPressAt("", "/index.php?rest_route=/activitypub/1.0/nodeinfo"),
	wordPressAt("/journal", "/wp-json/activitypub/1.0/nodeinfo/2.0"),
	wordPressAt("/journal", "/index.php/wp-json/nodeinfo/2.2"),
	wordPressAt("/journal", "/index.php?rest_route=/nodeinfo/2.2"),
	wordPressAt("/pt-br", "/wp-json/activitypub/1.0/nodeinfo"),
	wordPressAt("/journal/de", "/wp-json/activitypub/1.0/nodeinfo"),
	{"wordpress", "that discourages search engines", lab.Site{NoNodeInfo: true}, missed, "", toWellKnown + " /api/v2/instance /api/v1/instance", 0},
	{"wordpress", "with the owner's robots.txt", lab.Site{Robots: barAll}, keepsOut, "", robotsOnly, 0},
	wordPressTagged("none"),
	wordPressTagged("noindex, nofollow"),
	wordPressTagged("stargazer: noindex"),

	{"ghost", "", lab.Site{}, listed, "1 ? ? ?", toNodeInfo("/.ghost/activitypub/nodeinfo/2.1") + thenV2AndV1, 0},
	{"peertube", "", lab.Site{}, listed, "120 30 900 ?", toNodeInfo("/nodeinfo/2.0.json") + thenV2AndV1, 0},
	{"gotosocial", "", onePeer, keepsOut, "", robotsOnly, 0},
	{"gotosocial", "with its robots.txt replaced", lab.Site{Robots: "User-agent: *\nAllow: /\n"}, keepsOut, "", toWellKnown, 0},
	{"gotosocial", "that serves its statistics", lab.Site{ServesStats: true}, listed, "120 ? 900 ?", toNodeInfo("/nodeinfo/2.1"), 500 * time.Second},
	{"misskey", "", onePeer, listed, "120 ? 900 ?", toNodeInfo("/nodeinfo/2.1"), 0},
	{"pleroma", "", onePeer, listed, "120 30 900 1", toNodeInfo("/nodeinfo/2.1.json") + thenV2, 0},
	{"pleroma", "that does not federate", lab.Site{NoFederation: true}, keepsOut, "", toNodeInfo("/nodeinfo/2.1.json"), 0},
	{"akkoma", "", onePeer, listed, "120 30 900 1", toNodeInfo("/nodeinfo/2.1.json") + thenV2AndV1, 0},
	{"akkoma", "that is private", lab.Site{Private: true}, keepsOut, "", toNodeInfo("/nodeinfo/2.1.json"), 0},
	{"writefreely", "", lab.Site{}, listed, "120 30 900 ?", toNodeInfo("/api/nodeinfo") + thenV2AndV1, 0},
	{"writefreely", "that is private", lab.Site{Private: true}, keepsOut, "", toNodeInfo("/api/nodeinfo"), 0},
	{"pixelfed", "", onePeer, listed, "120 30 900 1", toNodeInfo("/api/nodeinfo/2.0.json") + thenV2, 0},
	{"lemmy", "", lab.Site{Comments: stargazer.CountOf(7000)}, listed, "120 30 900 ?", toNodeInfo("/nodeinfo/2.1"), time.Minute},
	{"lemmy", "behind Anubis", lab.Site{Front: lab.Anubis}, keepsOut, "", robotsOnly, 0},
	{"sharkey", "", onePeer, listed, "120 ? 900 1", toNodeInfo("/nodeinfo/2.1") + thenV2AndV1, 0},
	{"friendica", "", onePeer, listed, "120 30 900 1", toNodeInfo("/nodeinfo/2.2") + thenV2, 0},
	{"owncast", "", lab.Site{}, listed, "1 1 900 ?", toNodeInfo("/nodeinfo/2.0"), 0},
	{"snac", "", onePeer, keepsOut, "", robotsOnly, 0},

	{"activity-relay", "", lab.Site{}, listed, "? ? ? ?", toNodeInfo("/nodeinfo/2.1") + thenV2AndV1, 0},
	{"activityrelay", "", lab.Site{}, listed, "? ? ? ?", toNodeInfo("/nodeinfo/2.0.json") + thenV2AndV1, 0},
	{"aoderelay", "", lab.Site{}, listed, "? ? ? ?", toNodeInfo("/nodeinfo/2.0.json") + thenV2AndV1, 0},
	{"pub-relay", "", lab.Site{}, listed, "? ? ? ?", toNodeInfo("/nodeinfo/2.0") + thenV2AndV1, 0},
	{"selective-relay", "", lab.Site{}, listed, "? ? ? ?", toNodeInfo("/nodeinfo/2.0") + thenV2AndV1, 0},
	{"buzzrelay", "", lab.Site{}, listed, "? ? ? ?", toNodeInfo("/nodeinfo/2.1") + thenV2AndV1, 0},

	{"gancio", "", lab.Site{}, listed, "120 ? 900 ?", toNodeInfo("/.well-known/nodeinfo/2.1") + thenV2AndV1, 0},
	{"mobilizon", "", lab.Site{}, listed, "120 ? 900 ?", toNodeInfo("/.well-known/nodeinfo/2.1") + thenV2AndV1, 0},
	{"mobilizon", "behind its Apache sample", lab.Site{Front: lab.ApacheSample}, keepsOut, "", toWellKnown, 0},
	{"bookwyrm", "", onePeer, keepsOut, "", robotsOnly, 0},
	{"bookwyrm", "without Anubis", lab.Site{Front: lab.NoFront}, listed, "120 30 900 ?", toNodeInfo("/nodeinfo/2.0") + thenV2AndV1, 10 * time.Second},
	{"funkwhale", "", lab.Site{}, listed, "120 30 ? ?", toNodeInfo("/api/v1/instance/nodeinfo/2.0") + thenV2AndV1, 0},
	{"funkwhale", "that is private", lab.Site{Private: true}, keepsOut, "", toNodeInfo("/api/v1/instance/nodeinfo/2.0"), 0},
	{"forgejo", "", lab.Site{}, keepsOut, "", toWellKnown, 0},
	{"gitea", "", lab.Site{}, listed, "120 30 900 ?", toNodeInfo("/api/v1/nodeinfo") + thenV2AndV1, 0},
	{"piefed", "", lab.Site{}, listed, "120 30 900 ?", toNodeInfo("/nodeinfo/2.1") + thenV2AndV1, 0},
	{"mbin", "", lab.Site{}, listed, "120 30 900 ?", toNodeInfo("/nodeinfo/2.1.json") + thenV2AndV1, 5 * time.Second},
	{"nodebb", "", lab.Site{}, listed, "120 30 900 ?", toNodeInfo("/nodeinfo/2.0") + thenV2AndV1, 0},
	{"nodebb", "under a base path", lab.Site{Folder: "/community"}, listed, "120 30 900 ?", toNodeInfo("/community/nodeinfo/2.0") + thenV2AndV1, 0},
	{"nodebb", "that does not federate", lab.Site{NoFederation: true}, keepsOut, "", toNodeInfo("/nodeinfo/2.0"), 0},
	{"discourse", "", lab.Site{}, missed, "", toWellKnown + " /api/v2/instance /api/v1/instance", 0},

	{"mastodon", "behind a managed robots.txt", lab.Site{Front: lab.ManagedRobots}, listed, "120 30 900 ?", toNodeInfo("/nodeinfo/2.0") + thenV2, 0},
	{"mastodon", "that bars all behind a managed robots.txt", lab.Site{Front: lab.ManagedRobots, Robots: barAll}, keepsOut, "", robotsOnly, 0},
	{"snac", "behind a managed robots.txt", lab.Site{Front: lab.ManagedRobots}, keepsOut, "", robotsOnly, 0},
	{"lemmy", "behind a managed robots.txt", lab.Site{Front: lab.ManagedRobots}, listed, "120 30 900 ?", toNodeInfo("/nodeinfo/2.1"), time.Minute},
	{"mastodon", "behind a bot wall", lab.Site{Front: lab.BotWall}, missed, "", toWellKnown + " /api/v2/instance /api/v1/instance", 0},
}

const barAll = "User-agent: *\nDisallow: /\n"

func wordPressAt(folder, path string) programCase {
	site := lab.Site{Folder: folder, NodeInfoAt: path}
	return programCase{"wordpress", "at " + folder + path, site, listed, "120 30 900 ?", toNodeInfo(folder+path) + thenV2AndV1, 0}
}

// wordPressTagged has the owner's X-Robots-Tag beside the one from WordPress.
func wordPressTagged(tag string) programCase {
	return programCase{"wordpress", "tagged " + tag, lab.Site{Header: http.Header{"X-Robots-Tag": {tag}}}, keepsOut, "", toWellKnown, 0}
}

func TestEveryCommonProgramIsReadRightly(t *testing.T) {
	t.Parallel()
	hosts := numbered("program%d.test", len(programCases))
	r, network := newLabRig(t, storetest.SQLite.Open(t), hosts...)
	for i, c := range programCases {
		site := c.site
		site.Software, site.Version, site.OpenRegistrations = c.software, "7.1.2", stargazer.FlagOf(true)
		site.Accounts, site.MonthlyActive, site.Posts = stargazer.CountOf(120), stargazer.CountOf(30), stargazer.CountOf(900)
		network.Handle(string(hosts[i]), site)
	}
	r.steps(2 * len(hosts))

	for i, c := range programCases {
		t.Run(c.software+" "+cmp.Or(c.how, "as it ships"), func(t *testing.T) {
			requests := slices.DeleteFunc(network.Requests(), func(r lab.Request) bool { return r.Host != string(hosts[i]) })
			var asked []string
			for n, request := range requests {
				asked = append(asked, request.Path)
				if gap := request.Time.Sub(requests[max(n-1, 0)].Time); n > 0 && gap != c.delay {
					t.Errorf("%s came after %s, want %s", request.Path, gap, c.delay)
				}
			}
			if got := strings.Join(asked, " "); got != c.asked {
				t.Errorf("asked for %s\nwant      %s", got, c.asked)
			}

			got := r.server(hosts[i])
			if got.Status != c.want {
				t.Fatalf("the status is %q, want %q", got.Status, c.want)
			}
			if c.want != listed {
				if got.Description != (stargazer.Description{}) {
					t.Errorf("it is not listed, yet shows %+v", got.Description)
				}
				return
			}
			counts := countsText(got.Accounts, got.MonthlyActive, got.Posts, got.PeerCount)
			if got.Software != c.software || got.Version != "7.1.2" || counts != c.counts || got.OpenRegistrations != stargazer.FlagOf(true) {
				t.Errorf("got %s %s with %s, open %+v\nwant %s 7.1.2 with %s, open", got.Software, got.Version, counts, got.OpenRegistrations, c.software, c.counts)
			}
		})
	}
}

func TestABotWallDoesNotEndAnOptOut(t *testing.T) {
	t.Parallel()
	for name, robots := range map[string]string{"by name": stargazer.OptOutRules, "for all crawlers": barAll} {
		t.Run(name, func(t *testing.T) {
			r, network := newLabRig(t, storetest.SQLite.Open(t), "shy.test")
			network.Handle("shy.test", lab.Site{Software: "mastodon", Robots: robots})
			r.steps(1)
			network.Handle("shy.test", lab.Site{Software: "mastodon", Robots: robots, Front: lab.BotWall})
			r.after(52*week, 2)

			r.wantStatus(keepsOut, "shy.test")
			if requests := network.Requests(); len(requests) != 2 || requests[1].Path != robotsOnly {
				t.Errorf("want robots.txt twice and nothing else, got %+v", requests)
			}
		})
	}
}

func countsText(counts ...stargazer.Count) string {
	words := slices.Repeat([]string{"?"}, len(counts))
	for i, count := range counts {
		if count.Known {
			words[i] = fmt.Sprint(count.N)
		}
	}
	return strings.Join(words, " ")
}

// The samples have a table of programs. Its first column names them, and its
// last says what a visit should conclude.
func TestEveryProgramOfTheSamplesHasACase(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(need.Samples(t), "facts", "software.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(text), "--- |\n")
	table, _, found := strings.Cut(table, "\n\n")
	if !found {
		t.Fatal("the samples have no table of programs")
	}
	markup := strings.NewReplacer("**[run]**", "", "Relays:", "", "`", "")
	for row := range strings.SplitSeq(table, "\n") {
		cells := strings.Split(strings.Trim(row, "| "), "|")
		right := strings.TrimSpace(cells[len(cells)-1])
		for name := range strings.SplitSeq(markup.Replace(cells[0]), ",") {
			name = strings.ToLower(strings.TrimSpace(name))
			at := slices.IndexFunc(programCases, func(c programCase) bool { return c.software == name && c.how == "" })
			if at < 0 {
				t.Errorf("%s has no case", name)
				continue
			}
			want := map[stargazer.Status]string{listed: "listed", keepsOut: "keeps out", missed: "missed"}[programCases[at].want]
			if !strings.HasPrefix(right, want) {
				t.Errorf("%s: its case says %q, the samples %q", name, want, right)
			}
		}
	}
}
