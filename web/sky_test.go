package web

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

// sectionOf returns a page from the element with that id to its section's end.
func sectionOf(page, id string) string {
	_, rest, _ := strings.Cut(page, `id="`+id+`"`)
	section, _, _ := strings.Cut(rest, "</section>")
	return section
}

var starInPage = regexp.MustCompile(`href="\./servers/([^"]+)" class="mark\d" transform="(translate[^"]+)"`)

// stars returns the links of a sky, brightest first, and their places.
func (f fixture) stars(path string) (links string, places []string) {
	f.Helper()
	for _, match := range starInPage.FindAllStringSubmatch(f.expect(path, http.StatusOK), -1) {
		links, places = links+" "+match[1], append(places, match[2])
	}
	return strings.TrimSpace(links), places
}

func TestStarsKeepTheirPlacesAndOnlyCountedServersShine(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		shines := func(path, want string) []string {
			t.Helper()
			links, places := f.stars(path)
			if links != want {
				t.Fatalf("%s has the stars %q, want %q", path, links, want)
			}
			return places
		}
		db.Visit(storetest.Described("a.test", 500))
		db.Visit(storetest.Described("ended.test", 900))
		db.Visit(storetest.Described("liar.test", 90_000_000))
		before := shines("/stargazing", "ended.test a.test")

		db.Visit(stargazer.Report{Host: "ended.test", Outcome: stargazer.Ended})
		db.Visit(storetest.Described("a.test", 700))
		db.Visit(storetest.Described("z.test", 600))
		if after := shines("/stargazing", "a.test z.test"); after[0] != before[1] || after[0] == after[1] {
			t.Errorf("places were %q and are %q", before, after)
		}
		shines("/stargazing?at=2030-01-08", "ended.test?at=2030-01-08 a.test?at=2030-01-08")
		f.expect("/stargazing?at=2030-01-06", http.StatusOK, "No server had been described by this day")

		db.Must(db.Forget(t.Context(), "ended.test"))
		shines("/stargazing?at=2030-01-08", "a.test?at=2030-01-08")
		db.Clock.Advance(stargazer.FreshFor + time.Minute)
		shines("/stargazing", "")
	})
}
