package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/store/storetest"
)

func siteWithOneServer(t *testing.T) fixture {
	t.Helper()
	db := storetest.SQLite.Open(t)
	visitAs(db, "a.test", 500, func(r *stargazer.Report) { r.Description.Title = "Bob's Night Sky" })
	return serve(t, db, withRecord(false))
}

func TestAStrayEndingLeadsToThePageUnderAProxysPath(t *testing.T) {
	t.Parallel()
	site := siteWithOneServer(t).site.Public()
	for typed, want := range map[string]string{
		"/stargazing/": "/stargazing", "/stargazing)": "/stargazing", "/stargazing).": "/stargazing", "/stargazing%29": "/stargazing",
		"/stargazing)%22": "/stargazing", "/stargazing/)": "/stargazing", "/stargazing%2F": "/stargazing", "/)": "/",
		"/servers/?q=a&sort=host": "/servers?q=a&sort=host", "/servers/a.test/": "/servers/a.test", "/servers/a.test),": "/servers/a.test",
		"/api/v1/stats/": "/api/v1/stats", "/export/).": "/export", "/servers/@alice@a.test/": "/servers/a.test",
		"/servers/?q=@alice@a.test": "/servers?q=a.test",
		"/nowhere/":                 "", "//other.example/": "", "/partners/": "", "/api/v1/": "", "/api/v1/software/odd)": "",
	} {
		recorder := httptest.NewRecorder()
		site.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, typed, nil))
		got := recorder.Header().Get("Location")
		if got != "" {
			from, _ := url.Parse("https://sky.example/under" + typed)
			to, _ := from.Parse(got)
			got, _ = strings.CutPrefix(to.String(), "https://sky.example/under")
		}
		if got != want {
			t.Errorf("%s leads to %q, want %q", typed, got, want)
		}
	}
}

func TestAPageIgnoresForeignParametersButNotMisspeltOnes(t *testing.T) {
	t.Parallel()
	f := siteWithOneServer(t)
	for _, path := range []string{"/stargazing", "/servers", "/servers/a.test", "/software", "/method", "/operators", "/exchange"} {
		if f.expect(path+"?source=x&shared_by=alice&s=09&@alice@a.test", http.StatusOK) != f.expect(path, http.StatusOK) {
			t.Errorf("%s differs", path)
		}
		f.expect(path+"?date=2030-01-01", http.StatusBadRequest, "This page has no parameter “date”.")
	}
	for _, name := range []string{"sofware", "contry", "cuontry", "Sort", "lang", "protocols", "search", "day"} {
		f.expect("/servers?"+name+"=x", http.StatusBadRequest, "“"+name+"”")
	}
	f.expect("/api/v1/servers?source=x", http.StatusBadRequest, `"parameter":"source"`)
	f.answered(f.fetch("/api/v1/servers?@alice@a.test"), http.StatusBadRequest, `"parameter":"query"`)
}

func TestARefusedFormKeepsWhatWasTypedButNoAccount(t *testing.T) {
	t.Parallel()
	f := siteWithOneServer(t)
	for path, kept := range map[string][]string{
		"/servers?q=night&version=4.x&country=DE":      {`value="night"`, `value="4.x"`, `"DE" selected`, "The version must be a release"},
		"/servers?q=night+@alice&sort=host":            {`value="night"`, `"host" selected`, "Type the server’s name"},
		"/servers?q=@alice@a,test":                     {`value="a,test"`},
		"/servers?version=https://a.test/users/alice":  {"cannot be a handle or a link"},
		"/servers?software=@alice@a.test":              {"cannot be a handle or a link"},
		"/servers?at=31.1.2030&q=@alice@a.test":        {`name="at" value="31.1.2030"`, `name="q" value="a.test"`},
		"/servers/@alice@a.test?at=soon":               {`name="at" value="soon"`},
		"/operators?host=https://a..test/users/alice/": {`value="a..test"`, "That is not a host name."},
	} {
		got := f.fetch(path)
		if f.answered(got, http.StatusBadRequest, kept...); strings.Contains(got.body, "catalogue\"") {
			t.Errorf("%s lists servers", path)
		}
	}
	for _, form := range []string{"/operators/look-up", "/visit-requests", "/removal-requests"} {
		f.answered(f.post(form, "host=@alice@a,test", "Accept", "text/html"), http.StatusBadRequest, `value="a,test"`)
	}
	f.answered(f.post("/robots-checks", "robots=Disallow:+/mine&nodeinfo=nodeinfo/2.1"), http.StatusBadRequest, "Disallow: /mine", `value="nodeinfo/2.1"`)
	f.answered(f.post("/robots-checks", "robots=&nodeinfo=@alice@a.test"), http.StatusBadRequest)
	for range robotsLimit.client.burst {
		f.post("/robots-checks", "robots=")
	}
	f.answered(f.post("/robots-checks", "robots=Disallow:+/mine&nodeinfo=https://a.test/n"), http.StatusTooManyRequests, "Disallow: /mine", `"https://a.test/n"`, "Try again in")
	if got := f.post("/robots-checks", "robots="+strings.Repeat("a", maxRefusedRobotsForm)); len(got.body) > maxRefusedRobotsForm {
		t.Errorf("a client over its limit is sent %d bytes", len(got.body))
	}
}

func TestASearchLeadsToTheServerOrToWhyItIsNotListed(t *testing.T) {
	t.Parallel()
	f := siteWithOneServer(t)
	for _, search := range []string{
		`"Bob's Night Sky"`, "“night sky”", "‘Bob’s night’", "「Night」", "«sky».", `"a.test"`,
		"(@alice@a.test)", "@alice@a.test,", "acct:alice@a.test", "follow @alice@a.test", "<https://a.test/@alice>",
	} {
		query := "q=" + url.QueryEscape(search)
		if f.lacks("/servers?"+query, "alice"); f.catalogue(query) != "a.test" {
			t.Errorf("%s finds nothing", search)
		}
	}
	f.answered(f.fetch("/servers?q=follow+@alice@b.test"), http.StatusOK, `operators?host=b.test">See why it is not listed`)
}

func TestThePagerReachesAnyPageAndKeepsTheFilters(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Fill(11 * census.ServersPerPage)
	body := serve(t, db).expect("/servers?q=test&page=6", http.StatusOK, `type="hidden" name="q" value="test"`, `name="page" value="6" min="1" max="11"`)
	var steps []string
	for _, step := range regexp.MustCompile(`page=(\d+)&amp;q=test"|>(…)<|aria-current="page">(\d+)`).FindAllStringSubmatch(body, -1) {
		steps = append(steps, strings.Join(step[1:], ""))
	}
	if got := strings.Join(steps, " "); got != "5 1 … 4 5 6 7 8 … 11 7" {
		t.Errorf("the pager has %s", got)
	}
}

func TestTheIndexPagesLinkToWhatTheirSideHas(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	link := regexp.MustCompile(`href="([^"]*(api|export)/[^"]*)"`)
	f, closed := serve(t, db, withFlags(true, false)), serve(t, db, withFlags(false, false))
	for _, path := range []string{"/api/v1", "/api/v1/", "/export", "/export/"} {
		links := link.FindAllStringSubmatch(f.expect(path, http.StatusOK), -1)
		if len(links) < 5 {
			t.Errorf("%s has the links %v", path, links)
		}
		for _, found := range links {
			to, _ := (&url.URL{Path: path}).Parse(found[1])
			f.expect(to.Path, http.StatusOK)
		}
		closed.expect(path, http.StatusNotFound)
	}
}

func TestAnInternationalNameIsShownInBothForms(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	const munich = "xn--mnchen-3ya.test"
	db.Visit(storetest.Described(munich, 500))
	f := serve(t, db)
	for _, path := range []string{"/servers", "/servers/" + munich, "/operators?host=" + munich} {
		f.expect(path, http.StatusOK, "<bdi>"+munich+"</bdi>", `<bdi dir="ltr">münchen.test</bdi>`, "Hosted (estimate)")
	}
}
