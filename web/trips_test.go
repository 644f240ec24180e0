package web

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/robots"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestTitlesThatLookLikeLinksAndHandlesWithHiddenMarksAreFound(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	for host, title := range map[stargazer.Host]string{"a.test": "Node.js/Deno Club", "b.test": "Why.not? Club"} {
		report := storetest.Described(host, 500)
		report.Description.Title = title
		db.Visit(report)
	}
	f := serve(t, db)
	for search, want := range map[string]string{"Node.js/Deno Club": "a.test", "Why.not? Club": "b.test", "\u202a@alice@b.test\u202c": "b.test", "\u2066a.test\u200e\u2069": "a.test"} {
		got, _ := f.hosts("q=" + url.QueryEscape(search))
		expect.Equal(t, search, got, want)
	}
	f.expect("/servers/"+url.PathEscape("\u200e@alice@a.test\u200f"), http.StatusOK, "Node.js")
}

func TestAPastDateIsCarriedOnAndPagesAgreeOnIt(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	for i, version := range []string{"4.4.2", "4.4.3", "4.4.3", "4.4.3", "4.4.3", "4.4.3"} {
		report := running(stargazer.Host(fmt.Sprintf("social.s%d.test", i)), "mastodon", version)
		report.OwnDomain = stargazer.Host(fmt.Sprintf("s%d.test", i))
		db.Visit(report)
	}
	db.Visit(stargazer.Report{Host: "social.s1.test", Outcome: stargazer.Failed})
	f := serve(t, db).private()
	const at = "at=2030-01-08"
	f.expect("/stargazing?"+at, http.StatusOK, `href="./operators?`+at, `href="./partners?`+at)
	f.expect("/operators?"+at, http.StatusOK, `href="./servers?`+at)
	f.expect("/partners?"+at, http.StatusOK, `href="./servers?`+at)
	f.expect("/servers/social.s0.test?"+at, http.StatusOK, "Behind.")
	f.expect("/servers?q=@alice@s0.test&"+at, http.StatusOK, "leads to", "behind 4.4.3")
	f.lacks("/servers?q=@alice@s0.test&at=2030-01-01", "leads to")
	f.expect("/servers?sort=first_seen", http.StatusOK, "found on 7 Jan 2030", "down since 14 Jan 2030")
}

func TestARightAddressThatIsNotPublishedIsNoTypingMistake(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	closed := serve(t, db, withFlags(false, false))
	closed.expect("/servers/a.test", http.StatusNotFound, "publishes no census")
	closed.expect("/sevrers", http.StatusNotFound, "typing mistake")
	serve(t, db, withFlags(true, false)).expect("/exchange", http.StatusNotFound, "does not publish what its own server")
}

func TestTheRobotsCheckerTakesWhatABrowserSends(t *testing.T) {
	t.Parallel()
	f := serve(t, storetest.SQLite.Open(t))
	check := func(robots, nodeinfo string) string {
		answer, err := f.server.Client().PostForm(f.server.URL+"/robots-checks", url.Values{"robots": {robots}, "nodeinfo": {nodeinfo}})
		expect.NoError(t, err)
		defer answer.Body.Close()
		page, err := io.ReadAll(answer.Body)
		expect.NoError(t, err)
		_, verdict, _ := strings.Cut(string(page), "</textarea>")
		_, verdict, _ = strings.Cut(verdict, "</form>")
		return verdict
	}
	const bar = "User-agent: Stargazer\r\nDisallow: /nodeinfo/\r\n"
	barred := check(bar, "")
	expect.Equal(t, "the rule changes the verdict", barred != check("", ""), true)
	expect.Equal(t, "a long file with a browser's line ends", check(strings.Repeat("# a comment\r\n", 502<<10/12)+bar, ""), barred)
	note, rest, _ := strings.Cut(check(bar, "https://a.test/.well-known/nodeinfo"), "really is.</p>")
	expect.Contains(t, "the note", note, "is not the NodeInfo document itself")
	expect.Equal(t, "the verdict for the well-known path", strings.HasSuffix(barred, rest), true)
}

func TestSearchEnginesMayReadEachSoftwaresPage(t *testing.T) {
	t.Parallel()
	own := robots.Parse([]byte(serve(t, storetest.SQLite.Open(t)).expect("/robots.txt", http.StatusOK)))
	for path, want := range map[string]bool{"/software?name=lemmy": true, "/changes": true, "/software?name=lemmy&at=2030-01-01": false, "/changes?from=2030-01-01": false} {
		expect.Equal(t, path, own.Allows(path), want)
	}
}
