package lab

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

// A crawler that reads a program rightly proves little if the lab has lost the
// program's quirk, so the quirks are checked on the wire.
func TestProgramsShowTheirQuirks(t *testing.T) {
	const restPath = "/index.php?rest_route=/nodeinfo/2.2"
	for _, c := range []struct {
		name       string
		site       Site
		path, want string
	}{
		{"a program has its robots.txt", Site{Software: "mastodon"}, "/robots.txt", "Disallow: /api/v1/instance/domain_blocks"},
		{"the operator's file replaces it", Site{Software: "mastodon", Robots: "ours"}, "/robots.txt", "\r\n\r\nours"},
		{"or takes it away", Site{Software: "mastodon", RobotsStatus: 404}, "/robots.txt", "404 Not Found"},
		{"approval", Site{Software: "mastodon", Approval: true}, "/api/v2/instance", `"approval_required":true`},
		{"WordPress's noindex on the well-known path", Site{Software: "wordpress"}, "/.well-known/nodeinfo", "X-Robots-Tag: noindex\r\n"},
		{"and on the document", Site{Software: "wordpress", NodeInfoAt: restPath}, restPath, "X-Robots-Tag: noindex\r\n"},
		{"its Link in a folder", Site{Software: "wordpress", Folder: "/journal"}, "/.well-known/nodeinfo", `Link: <https://a.test/journal/wp-json/>; rel="https://api.w.org/"`},
		{"its Link without pretty paths", Site{Software: "wordpress", NodeInfoAt: restPath}, restPath, "Link: <https://a.test/index.php?rest_route=/>"},
		{"the link names the schema", Site{Software: "friendica"}, "/.well-known/nodeinfo", `ns/schema/2.2"`},
		{"Pixelfed's strings", Site{Software: "pixelfed", Accounts: stargazer.CountOf(7)}, "/api/nodeinfo/2.0.json", `"total":"7"`},
		{"Pixelfed's pose", Site{Software: "pixelfed", Version: "0.12.6"}, "/api/v2/instance", `"3.5.3 (compatible; Pixelfed 0.12.6)"`},
		{"Akkoma's URL", Site{Software: "akkoma"}, "/api/v1/instance", `"uri":"https://a.test"`},
		{"PeerTube's 400", Site{Software: "peertube"}, "/api/v1/instance", "400 Bad Request"},
		{"GoToSocial's 401", Site{Software: "gotosocial"}, "/api/v1/instance/peers", "401 Unauthorized"},
		{"Misskey's null", Site{Software: "misskey", MonthlyActive: stargazer.CountOf(7)}, "/nodeinfo/2.1", `"activeMonth":null`},
		{"Lemmy's comments", Site{Software: "lemmy", Comments: stargazer.CountOf(7)}, "/nodeinfo/2.1", `"localComments":7`},
		{"a relay's subscribers", Site{Software: "pub-relay", Accounts: stargazer.CountOf(7)}, "/nodeinfo/2.0", `"total":7`},
		{"NodeBB's capitals", Site{Software: "nodebb"}, "/nodeinfo/2.0", `"name":"NodeBB"`},
		{"NodeBB's flag", Site{Software: "nodebb"}, "/nodeinfo/2.0", `"federation":{"enabled":true}`},
		{"a CDN lets all in", Site{Software: "snac", Front: ManagedRobots}, "/robots.txt", "\nAllow: /\n"},
		{"above the server's rules", Site{Software: "snac", Front: ManagedRobots}, "/robots.txt", "follow.\n\nUser-agent: *\nDisallow: /\n"},
		{"a bot wall succeeds", Site{Front: BotWall}, "/robots.txt", "200 OK"},
		{"with a web page", Site{Front: BotWall}, "/robots.txt", "<html"},
	} {
		t.Run(c.name, func(t *testing.T) {
			recorder := httptest.NewRecorder()
			c.site.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "https://a.test"+c.path, nil))
			if got, err := httputil.DumpResponse(recorder.Result(), true); err != nil || !strings.Contains(string(got), c.want) {
				t.Errorf("want %q in\n%s\nerror: %v", c.want, got, err)
			}
		})
	}
}

func TestAFediverseRunsEveryProgramInAboutItsRealShare(t *testing.T) {
	count := map[string]int{}
	for _, s := range NewFediverse(1, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)).servers {
		count[s.program.name]++
	}
	t.Log(count)
	for _, p := range programs {
		if count[p.name] == 0 {
			t.Errorf("no server runs %s", p.name)
		}
	}
	for name, percent := range map[string]int{"mastodon": 33, "wordpress": 16, "ghost": 9, "peertube": 6, "gotosocial": 6, "misskey": 4} {
		if got := 100 * count[name] / population; got < percent/2 || got > percent*3/2 {
			t.Errorf("%d%% of servers run %s, against %d%% in the census", got, name, percent)
		}
	}
}
