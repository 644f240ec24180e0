package stargazer_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"example.org/stargazer/stargazer"
)

var place = stargazer.Location{Country: "FI", City: "Oulu", ASN: 64500, Network: "Plain Hosting"}

func sized(accounts int64) stargazer.Server {
	return stargazer.Server{Description: stargazer.Description{Title: "Night Owls", Accounts: stargazer.CountOf(accounts)}, Location: place}
}

func TestWhatIsKeptGoesBySizeAndCDN(t *testing.T) {
	suspect, cdn, smallCDN := sized(5000), sized(5000), sized(5)
	suspect.Suspicion, cdn.Location.CDN, smallCDN.Location.CDN = stargazer.BeyondBelief, "Fastly", "Fastly"
	country := stargazer.Location{Country: "FI"}
	for name, c := range map[string]struct {
		server stargazer.Server
		title  string
		place  stargazer.Location
	}{
		"100 accounts":       {sized(100), "Night Owls", place},
		"99 accounts":        {sized(99), "", country},
		"size unknown":       {sized(-1), "", country},
		"suspect":            {suspect, "", country},
		"behind a CDN":       {cdn, "Night Owls", stargazer.Location{CDN: "Fastly"}},
		"small behind a CDN": {smallCDN, "", stargazer.Location{CDN: "Fastly"}},
	} {
		if got := c.server.Kept(); got.Title != c.title || got.Location != c.place {
			t.Errorf("%s: kept %q at %+v", name, got.Title, got.Location)
		}
	}
}

func keptTitle(title string) string {
	server := sized(500)
	server.Title = title
	return server.Kept().Title
}

func TestContactsAreCutFromTitles(t *testing.T) {
	for title, want := range map[string]string{
		"Owls - ann@mail.example":                "Owls",
		"Owls by @ann@owls.example today":        "Owls by today",
		"Owls (@ann)":                            "Owls",
		"Owls ann [at] mail [dot] example":       "Owls",
		"Owls https://owls.example/@ann":         "Owls",
		"Owls www.owls.example":                  "Owls",
		"Owls owls.example/ann":                  "Owls",
		"Owls ann\x00@\u202email.example":        "Owls",
		"owls.example":                           "owls.example",
		"Owls @ Night":                           "Owls @ Night",
		"  <b>Owls</b>\n\t🦉 بومة":                "<b>Owls</b> 🦉 بومة",
		strings.Repeat("é", 300):                 strings.Repeat("é", 100),
		strings.Repeat(" ", 1997) + "ann@a.test": "",
	} {
		if got := keptTitle(title); got != want {
			t.Errorf("%q is kept as %q, want %q", title, got, want)
		}
	}
}

func FuzzTitle(f *testing.F) {
	handle := regexp.MustCompile(`@[!-~]`)
	f.Add("Owls by @ann@owls.example, https://owls.example \xff")
	f.Fuzz(func(t *testing.T, title string) {
		kept := keptTitle(title)
		if !utf8.ValidString(kept) || utf8.RuneCountInString(kept) > 100 || strings.ContainsAny(kept, "\x00\n\r") || strings.Contains(kept, "https://") {
			t.Fatalf("%q is kept as %q", title, kept)
		}
		if handle.MatchString(kept) {
			t.Fatalf("%q is kept as %q", title, kept)
		}
	})
}
