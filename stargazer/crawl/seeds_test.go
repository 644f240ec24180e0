package crawl_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
)

var seedFiles = map[string]string{
	"plain":              "a.example\nb.example\n",
	"comments and URLs":  "# mine\r\n\r\nhttps://A.example/about # the big one\r\n  @ann@b.example\r\na.example",
	"on one line":        "a.example, b.example",
	"with remarks":       "a.example ask ann@c.example\nb.example\t120",
	"under a title":      "Servers from c.example\n\na.example\nb.example",
	"a peer list":        "\ufeff [\"a.example\", null, \"127.0.0.1\",\n\"b.example\"]",
	"the export":         "host,status,title\na.example,up,\"One, c.example\nand more\"\nb.example,up,\n",
	"from a spreadsheet": "sep=;\rCensus of servers\r;;\rtitle;\"Host\" ;n\rc.example;a.example;1\r;;\r;b.example;2\r",
	"UTF-16":             "\xff\xfe" + strings.Join(strings.Split("a.example\nb.example\n", ""), "\x00") + "\x00",
}

func TestSeedFilesAsAdminsHaveThem(t *testing.T) {
	for name, content := range seedFiles {
		seeds, err := crawl.ReadSeeds(strings.NewReader(content), stargazer.Names{})
		if err != nil || !slices.Equal(seeds.Hosts, []stargazer.Host{"a.example", "b.example"}) {
			t.Errorf("%s: %v, %v", name, seeds.Hosts, err)
		}
	}
}

func TestFaultsInASeedFileAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"":                                    "names no host",
		"a.example\n\nb..example\n":           "line 3 is not a host name",
		`["a.example", "b.exa`:                "breaks off after entry 1",
		"title\nhost,n\n\"a.example,1\nb,2\n": "line 3",
		strings.Repeat("a.example\n", 4<<20):  "larger than 32 MiB",
	} {
		seeds, err := crawl.ReadSeeds(strings.NewReader(content), stargazer.Names{})
		if got := fmt.Sprint(err, seeds.FirstLeftOut); !strings.Contains(got, want) {
			t.Errorf("%.40q gives %q, want %q", content, got, want)
		}
	}
}

func FuzzSeeds(f *testing.F) {
	for _, content := range seedFiles {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		seeds, err := crawl.ReadSeeds(strings.NewReader(content), stargazer.Names{})
		if err != nil {
			return
		}
		var plain strings.Builder
		for _, host := range seeds.Hosts {
			fmt.Fprintln(&plain, host)
		}
		if again, err := crawl.ReadSeeds(strings.NewReader(plain.String()), stargazer.Names{}); err != nil || !slices.Equal(again.Hosts, seeds.Hosts) {
			t.Fatalf("%v reads back as %v, %v", seeds.Hosts, again.Hosts, err)
		}
	})
}
