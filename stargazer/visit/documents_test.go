package visit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

var nodeInfoPaths = []string{
	"/nodeinfo/2.1.json", "/nodeinfo_2_0", "/nodeinfo.json", "/.well-known/nodeinfo/2.1", "/api/nodeinfo", "/api/nodeinfo/2.0.json",
	"/api/v1/nodeinfo", "/api/v1/instance/nodeinfo/2.0/", "/main/nodeinfo/2.0", "/.ghost/activitypub/v1/nodeinfo/2.1",
	"/wp-json/activitypub/1.0/nodeinfo", "/wp-json/nodeinfo/2.1", "/index.php/apps/social/.well-known/nodeinfo/2.0",
	"/?rest_route=/activitypub/1.0/nodeinfo", "/index.php?rest_route=/nodeinfo/2.0",
}

// inFolders are NodeInfo paths under an install folder, and how a step shows each.
var inFolders = map[string]string{
	"/CANARY/wp-json/activitypub/1.0/nodeinfo/2.0":     "/…/wp-json/activitypub/1.0/nodeinfo/2.0",
	"/blog/CANARY.b/de/index.php/wp-json/nodeinfo/2.2": "/…/index.php/wp-json/nodeinfo/2.2",
	"/CANARY/?rest_route=/nodeinfo/2.1":                "/…/?rest_route=/nodeinfo/2.1",
	"/community/nodeinfo/2.0":                          "/…/nodeinfo/2.0",
	"/notes/wp-json/nodeinfo/2.1":                      "/…/wp-json/nodeinfo/2.1",
	"/forum/nodeinfo/2.0":                              "/…/nodeinfo/2.0",
	"/%E6%97%A5%E8%A8%98/nodeinfo/2.0":                 "/…/nodeinfo/2.0",
}

var forbiddenLinks = []string{
	"/users/nodeinfo", "/@nodeinfo", "/u/nodeinfo/2.0", "/users/CANARY/nodeinfo/2.0", "/journal/Author/CANARY/wp-json/nodeinfo/2.0",
	"/~CANARY/nodeinfo", "/c/CANARY/nodeinfo", "/%75sers/CANARY/nodeinfo", "/one/two/three/four/nodeinfo", "/api/v1/lists/nodeinfo",
	"/tags/nodeinfo", "/api/v1/accounts/nodeinfo",
	"/api/v1/timelines/public", "/api/v1/directory?nodeinfo", "/nodeinfo/../users/CANARY", "/nodeinfo/%2e%2e/users/CANARY",
	"/nodeinfo/..%2fusers", "/%40nodeinfo", "/nodeinfo/2.0;/users", `/nodeinfo\\..\\users`, "/nodeinfo/CANARY", "/nodeinfo/2.0?user=CANARY",
	"/?rest_route=/wp/v2/users", "/?rest_route=/nodeinfo/2.0&rest_route=/wp/v2/users", "/?rest_route=/nodeinfo/../wp/v2/users", "/",
	"https://a.test:8443/nodeinfo/2.0", "https://a.test:80/nodeinfo/2.0", "https://CANARY@a.test/nodeinfo/2.0", "ftp://a.test/nodeinfo/2.0",
	strings.Repeat("/api", 60) + linked,
}

func TestLinksThatAreFollowed(t *testing.T) {
	links := map[string]string{"/?rest_route=%2Fnodeinfo%2F2.0": "/?rest_route=/nodeinfo/2.0"}
	for _, href := range []string{"http://a.test", "http://a.test:80", "HTTPS://A.Test.:443", "a.test", "//a.test", ""} {
		links[href+linked] = linked
	}
	for _, path := range nodeInfoPaths {
		links["https://a.test"+path] = path
	}
	for href, path := range links {
		t.Run(href, func(t *testing.T) {
			newWorld(t, routes{wellKnown: linkTo(href), path: body(nodeInfoJSON)}).expect(stargazer.Described, robotsPath, wellKnown, path, v2, peers)
		})
	}
}

func TestAnInstallFolderIsFollowedAndNeverShown(t *testing.T) {
	for path, shown := range inFolders {
		t.Run(path, func(t *testing.T) {
			site := routes{wellKnown: linkTo("https://a.test" + path), path: body(nodeInfoJSON)}
			w := newWorld(t, site)
			expect.Equal(t, "step", w.expect(stargazer.Described, robotsPath, wellKnown, path, v2, peers).Steps[2].Path, shown)
			w.Handle(host, routes{wellKnown: site[wellKnown], robotsPath: body("User-agent: Stargazer\nDisallow: " + path[:5])})
			w.expect(stargazer.KeptOutByName, robotsPath, wellKnown)
			expect.Equal(t, "barred step", w.expect(stargazer.KeptOutByName, robotsPath).Steps[1].Path, shown)
		})
	}
	moved := routes{robotsPath: redirect("/CANARY/robots.txt"), "/CANARY/robots.txt": body(stargazer.OptOutRules)}
	newWorld(t, moved).expect(stargazer.KeptOutByName, robotsPath, "/CANARY/robots.txt")
}

func TestNothingLeadsOffTheList(t *testing.T) {
	for _, href := range forbiddenLinks {
		t.Run(href, func(t *testing.T) {
			w := newWorld(t, routes{wellKnown: linkTo(href)})
			w.expect(stargazer.Described, robotsPath, wellKnown, v2, peers)
			w.Handle(host, routes{linked: redirect(href), v2: redirect(href), peers: redirect(href)})
			w.expect(stargazer.Described, robotsPath, wellKnown, linked, v2, v1, peers)
		})
	}
}

func TestAnotherHostEndsTheVisit(t *testing.T) {
	for i, path := range wholeVisit {
		outcome := stargazer.PointsElsewhere
		if path == v2 || path == peers {
			outcome = stargazer.Described
		}
		report := newWorld(t, routes{path: redirect("https://B.test" + path)}).expect(outcome, wholeVisit[:i+1]...)
		expect.Equal(t, path, report.PointsTo, "b.test")
	}
	for href, want := range map[string]stargazer.Host{
		"https://b.test": "b.test", "b.test": "b.test", "http://b.test:80": "b.test", "https://a.test@b.test": "b.test",
		"https://b.test:8443": "", "http://localhost": "", "https://127.0.0.1": "",
	} {
		report := newWorld(t, routes{wellKnown: linkTo(href + linked)}).expect(stargazer.PointsElsewhere, robotsPath, wellKnown)
		expect.Equal(t, href, report.PointsTo, want)
	}
}

func TestFiveRedirectsAtMost(t *testing.T) {
	chain := []string{robotsPath}
	for i := range stargazer.MaxRedirects + 1 {
		chain = append(chain, fmt.Sprintf("/robots%d.txt", i))
	}
	for redirects, outcome := range map[int]stargazer.Outcome{5: stargazer.KeptOutByName, 6: stargazer.RobotsUnread} {
		site := routes{chain[redirects]: body(stargazer.OptOutRules)}
		for i := range redirects {
			site[chain[i]] = redirect(chain[i+1])
		}
		newWorld(t, site).expect(outcome, chain[:6]...)
	}
}

func FuzzFollow(f *testing.F) {
	for _, href := range slices.Concat(nodeInfoPaths, forbiddenLinks) {
		f.Add(href)
	}
	trick := regexp.MustCompile(`%[0-7]|[@~;&\\\s]|\.\.|//|/(users|accounts|statuses)/`)
	f.Fuzz(func(t *testing.T, href string) {
		v := &visit{Visitor: &Visitor{names: stargazer.Names{Lab: true}}, plan: stargazer.Plan{Host: host}}
		to, refusal := v.follow(v.urlOf(wellKnown), v.withScheme(href), nodeInfoDocument)
		if refusal == "" && (!strings.HasPrefix(to.String(), "https://a.test/") || trick.MatchString(to.RequestURI())) {
			t.Errorf("%q leads to %s", href, to)
		}
	})
}
