package nodeinfo

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func known(n int64) Count { return Count{N: n, Known: true} }

type serverCase struct {
	name, doc string
	want      Server
	err       error
}

var nodeInfoCases = []serverCase{
	{name: "every field", doc: `{"version":"2.1","software":{"name":"NodeBB","version":"4.4"},"openRegistrations":false,
		"usage":{"users":{"total":12,"activeMonth":0,"activeHalfyear":9},"localPosts":40,"localComments":7},
		"metadata":{"nodeName":"Harbour","nodeDescription":"CANARY","maintainer":{"email":"CANARY@a.test"}}}`,
		want: Server{Software: "nodebb", Version: "4.4", Title: "Harbour", Accounts: known(12), MonthlyActive: known(0), HalfYearActive: known(9), Posts: known(40), Comments: known(7), OpenRegistrations: Flag{Known: true}}},
	{name: "schema 2.2 has a name of its own", doc: `{"software":{"name":"a"},"instance":{"name":"New"},"metadata":{"nodeName":"Old"}}`,
		want: Server{Software: "a", Title: "New"}},
	{name: "numbers as strings, and the reverse", doc: `{"software":{"name":"a","version":2.10},"openRegistrations":"1","usage":{"users":{"total":" 16","activeMonth":2.0},"localPosts":1e3}}`,
		want: Server{Software: "a", Version: "2.10", Accounts: known(16), MonthlyActive: known(2), Posts: known(1000), OpenRegistrations: Flag{true, true}}},
	{name: "arrays for objects", doc: `{"metadata":[],"protocols":{},"usage":{"users":[],"localPosts":3},"software":{"name":"a"}}`,
		want: Server{Software: "a", Posts: known(3)}},
	{name: "impossible counts", doc: `{"software":{"name":"a"},"usage":{"users":{"total":-1,"activeMonth":1.5},"localPosts":1e400}}`,
		want: Server{Software: "a"}},
	{name: "no counts at all", doc: `{"software":{"name":"a","version":false},"openRegistrations":null,"usage":{"users":{"total":null,"activeMonth":"NaN"},"localPosts":9223372036854775807}}`,
		want: Server{Software: "a"}},
	{name: "protocols", doc: `{"protocols":["ActivityPub",{},"zot","activitypub"],"software":{"name":"a"}}`, want: Server{Software: "a", Protocols: []string{"activitypub", "zot"}}},
	{name: "protocols of schema 1", doc: `{"protocols":{"inbound":["diaspora"],"outbound":["smtp","diaspora"]},"software":{"name":"a"}}`,
		want: Server{Software: "a", Protocols: []string{"diaspora", "smtp"}}},
	{name: "odd protocols", doc: `{"protocols":7,"software":{"name":"a"}}`, want: Server{Software: "a"}},
	{name: "odd software", doc: `{"software":7,"usage":{"users":{"total":5}}}`, want: Server{Accounts: known(5)}},
	{name: "private", doc: `{"metadata":{"private":true}}`, want: Server{Private: true}},
	{name: "byte order mark", doc: "\ufeff" + `{"software":{"name":"a"}}`, want: Server{Software: "a"}},
	{name: "raw line break in a string", doc: "{\"about\":\"one\ntwo \\\" [[[\",\"software\":{\"name\":\"a\"}}", want: Server{Software: "a"}},
	{name: "deep nesting", doc: `{"metadata":{"x":` + strings.Repeat(`[{"]":`, 20_000) + "1" + strings.Repeat("}]", 20_000) + `,"private":true},"software":{"name":"a"}}`,
		want: Server{Software: "a", Private: true}},
	{name: "an API's error", doc: `{"error":"Not found"}`, err: ErrWrongDocument},
	{name: "a list", doc: `[1]`, err: ErrWrongDocument},
	{name: "a web page", doc: `<html>`, err: ErrNotJSON},
	{name: "cut off", doc: `{"software":{"name":"a"},`, err: ErrNotJSON},
	{name: "empty", err: ErrNotJSON},
}

var instanceCases = []serverCase{
	{name: "v1", doc: `{"uri":"https://a.test","title":"Harbour","version":"2.7.2 (compatible; Akkoma 3.10-x)","email":"CANARY@a.test",
		"languages":["en",{},"de"],"registrations":true,"stats":{"user_count":5,"status_count":"16"}}`,
		want: Server{Software: "akkoma", Version: "3.10-x", Title: "Harbour", Languages: []string{"en", "de"}, Accounts: known(5), Posts: known(16), OpenRegistrations: Flag{true, true}, Domain: "https://a.test"}},
	{name: "v2", doc: `{"domain":"web.a.test","account_domain":"a.test","version":"0.19","source_url":"https://git.example/x/GoToSocial/",
		"registrations":{"enabled":false},"usage":{"users":{"active_month":3}}}`,
		want: Server{Software: "gotosocial", Version: "0.19", MonthlyActive: known(3), OpenRegistrations: Flag{Known: true}, Domain: "a.test"}},
	{name: "approval in v1", doc: `{"title":"t","registrations":true,"approval_required":true}`,
		want: Server{Title: "t", OpenRegistrations: Flag{true, true}, ApprovalRequired: Flag{true, true}}},
	{name: "approval in v2", doc: `{"title":"t","registrations":{"enabled":true,"approval_required":false}}`,
		want: Server{Title: "t", OpenRegistrations: Flag{true, true}, ApprovalRequired: Flag{Known: true}}},
	{name: "slash before the version", doc: `{"title":"t","version":"4.2.1 (compatible; Iceshrimp.NET/2024.1)"}`, want: Server{Title: "t", Software: "iceshrimp.net", Version: "2024.1"}},
	{name: "snac's confession", doc: `{"title":"t","version":"4.0.0 (not true; really snac/2.75)"}`, want: Server{Title: "t", Software: "snac", Version: "2.75"}},
	{name: "a person's page is no software", doc: `{"title":"t","version":"4.0","source_url":"https://git.example/CANARY"}`, want: Server{Title: "t", Version: "4.0"}},
	{name: "odd fields", doc: `{"languages":"en","stats":[],"registrations":[],"usage":1,"title":"t","version":"1"}`, want: Server{Title: "t", Version: "1"}},
	{name: "limited federation", doc: `{"configuration":{"limited_federation":true}}`, want: Server{Private: true}},
	{name: "an API's error", doc: `{"title":"Not found","status":404}`, err: ErrWrongDocument},
	{name: "a web page", doc: `<html>`, err: ErrNotJSON},
}

func testParser(t *testing.T, parse func([]byte) (Server, error), cases []serverCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got, err := parse([]byte(c.doc))
			if diff := cmp.Diff(c.want, got); diff != "" || !errors.Is(err, c.err) {
				t.Errorf("error %v, want %v\n%s", err, c.err, diff)
			}
		})
	}
}

func TestParse(t *testing.T)         { testParser(t, Parse, nodeInfoCases) }
func TestParseInstance(t *testing.T) { testParser(t, ParseInstance, instanceCases) }

func fuzzParser(f *testing.F, parse func([]byte) (Server, error), cases []serverCase) {
	for _, c := range cases {
		f.Add([]byte(c.doc[:min(len(c.doc), 500)]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := parse(data)
		if err != nil && !cmp.Equal(got, Server{}) {
			t.Errorf("%+v comes with the error %v", got, err)
		}
		for _, c := range []Count{got.Accounts, got.MonthlyActive, got.HalfYearActive, got.Posts, got.Comments} {
			if c.N < 0 || c.N > maxCount || c.N != 0 && !c.Known {
				t.Errorf("impossible count %+v", c)
			}
		}
	})
}

func FuzzParse(f *testing.F)         { fuzzParser(f, Parse, nodeInfoCases) }
func FuzzParseInstance(f *testing.F) { fuzzParser(f, ParseInstance, instanceCases) }
