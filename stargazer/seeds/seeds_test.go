package seeds_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/seeds"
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

	"FediDB's CSV":                     "id,domain,software,user_count\n7,a.example,Mastodon,12\n9,b.example,Lemmy,3\n",
	"domain before name":               "name,domain\nc.example,a.example\nd.example,b.example\n",
	"name alone":                       "users\tName\n1\ta.example\n2\tb.example\n",
	"a better heading over titles":     "Instance,URL\nThe A,https://a.example/\nThe B,https://b.example/about\n",
	"a heading in two words":           "\"users, all\",Domain Name\n1,a.example\n2,b.example\n",
	"row numbers":                      "#,server\n1,a.example\n# \"gone\n2,b.example\n",
	"a hashtag as a title":             "name,domain\n#art,a.example\nB,b.example\n",
	"a title that looks like a header": "Name,My list\nSource,c.example\nid,domain\n1,a.example\n2,b.example\n",
	"a heading over a plain list":      "Domain\na.example # big\nb.example is small\n",
	"a heading as a remark":            "a.example, server\nb.example, name\n",
	"two pages of a table":             "id,note,domain\n1,\"x\ny\",a.example\nid,note,domain\n2,,b.example\n",
	"quotes in unquoted titles":        "title\thost\nThe \"best\" club\ta.example\n\"Best\" of all\tb.example\n",
	"a Markdown table":                 "| Server | Users |\n| --- | --- |\n| a.example | 1 |\n| b.example | 2 |\n",

	"instances.social's JSON": `{"instances":[{"id":"1","name":"a.example","info":{"languages":["en"]},"thumbnail":"https://c.example/a.png"},
		{"name":"b.example","email":"ann@c.example"}],"pagination":{"total":2}}`,
	"FediDB's JSON": `{"data":[{"domain":"a.example","software":{"name":"Mastodon","url":"https://c.example"}},{"domain":"b.example"}],
		"links":{"next":"https://c.example/2"},"meta":{"links":[{"url":"https://c.example/1"}]}}`,
	"an array of objects":             `[{"name":"c.example","baseUrl":"a.example"},{"name":"B","baseUrl":"b.example","host":null}]`,
	"names among objects":             `["a.example",{"host":"b.example"}]`,
	"a list two objects deep":         `{"data":{"languages":["en"],"nodes":[{"domain":"a.example"},{"domain":"b.example"}]}}`,
	"a wrapper with its source":       `{"url":"https://c.example/list","servers":["a.example","b.example"]}`,
	"two pages of JSON":               `{"data":[{"domain":"a.example"}]} {"data":[{"domain":"b.example"}]}`,
	"pages joined into one array":     `[{"data":[{"domain":"a.example"}],"links":{"next":"https://c.example/2"}}, {"data":[{"domain":"b.example"}]}]`,
	"an array of arrays":              `[[{"domain":"a.example"}],[{"domain":"b.example"}]]`,
	"entries with lists of their own": `[{"domain":"a.example","peers":["c.example"]},{"domain":"b.example","blocks":["d.example"]}]`,
	"JSON pasted from a post":         "```json\n// mine\n# too\n[\"a.example\",\n\"b.example\"]\n```\n",
	"keyed by host":                   `{"a.example":{"peers":["c.example"]},"b.example":12}`,
	"JSON Lines":                      `{"host":"a.example","peers":["c.example"]}` + "\r\n\r\n" + `{"host":"b.example","protocols":["activitypub"]}`,
}

func TestSeedFilesAsAdminsHaveThem(t *testing.T) {
	for name, content := range seedFiles {
		list, err := seeds.Read(strings.NewReader(content), stargazer.Names{})
		if err != nil || !slices.Equal(list.Hosts, []stargazer.Host{"a.example", "b.example"}) {
			t.Errorf("%s: %v, %v", name, list.Hosts, err)
		}
	}
}

func TestTheColumnOfHostsIsChosenAndNamed(t *testing.T) {
	for name, c := range map[string]struct {
		content, column string
		hosts, leftOut  int
	}{
		"a hosting provider is passed over": {"host,domain\np.example,a.example\np.example,b.example\np.example,c.example\n", "domain", 3, 0},
		"a gap does not change the column":  {"name,domain\nx.example,a.example\ny.example,\nz.example,c.example\n", "domain", 2, 1},
		"a repeated header is no entry":     {"id,Domain\n1,a.example\nid,Domain\n,\n", "domain", 1, 0},
		"JSON Lines of one line":            {`{"host":"a.example","protocols":["activitypub"]}`, "host", 1, 0},
		"a plain list has no column":        {"a.example\n", "", 1, 0},
	} {
		list, err := seeds.Read(strings.NewReader(c.content), stargazer.Names{})
		if err != nil || list.Column != c.column || len(list.Hosts) != c.hosts || list.LeftOut != c.leftOut {
			t.Errorf("%s: %+v, %v", name, list, err)
		}
	}
}

func TestSizesAreReadHoweverADirectorySpellsThem(t *testing.T) {
	for name, content := range map[string]string{
		"our export":       "host,accounts,monthly_active,half_year_active\na.example,9000,1200,5000\nb.example,300,,\nc.example,,,\n",
		"FediDB's CSV":     "id,domain,users_count,monthly_active_users\n1,a.example,9000,1200.0\n2,b.example,300,-5\n3,c.example,n/a,NaN\n",
		"a spreadsheet":    "Server;Users;Active users (month)\na.example;9.000;1.200\nb.example;300,0;\nc.example\n",
		"quoted thousands": "Domain,MAU,Total users\na.example,\"1,200\",\"9,000\"\nb.example,,300\nc.example,,\n",
		"FediDB's pages": `[{"data":[{"domain":"a.example","stats":{"status_count":7,"user_count":9000,"monthly_active_users":1200}}],"meta":{"users":1}},
			{"data":[{"domain":"b.example","stats":{"user_count":300,"monthly_active_users":null}},{"domain":"c.example"}]}]`,
		"instances.social": `{"instances":[{"name":"a.example","users":"9000","active_users":1200},{"name":"b.example","users":"300"},{"name":"c.example","active":true}]}`,
		"NodeInfo by host": `{"a.example":{"usage":{"users":{"total":9000,"activeHalfyear":5000,"activeMonth":1200}}},"b.example":{"users":300},"c.example":{}}`,
		"our JSON Lines":   `{"host":"a.example","accounts":9000,"monthly_active":1200}` + "\n" + `{"host":"b.example","accounts":300,"monthly_active":null}{"host":"c.example"}`,
	} {
		list, err := seeds.Read(strings.NewReader(content), stargazer.Names{})
		want := map[stargazer.Host]stargazer.Count{"a.example": stargazer.CountOf(1200), "b.example": stargazer.CountOf(30)}
		if err != nil || len(list.Hosts) != 3 || !maps.Equal(list.Sizes, want) {
			t.Errorf("%s: %+v, %v", name, list, err)
		}
	}
}

func TestUpToAHundredSeedsGoFirst(t *testing.T) {
	listOf := func(prefix string, n int) (list seeds.List) {
		for i := range n {
			list.Hosts = append(list.Hosts, stargazer.Host(fmt.Sprint(prefix, i, ".example")))
		}
		return list
	}
	for name, c := range map[string]struct {
		lists            []seeds.List
		first, directory int
	}{
		"a hundred":                   {[]seeds.List{listOf("a", 100)}, 100, 0},
		"one more":                    {[]seeds.List{listOf("a", 101)}, 0, 101},
		"a seed after a directory":    {[]seeds.List{listOf("a", 500), listOf("b", 1)}, 1, 500},
		"the same short file twice":   {[]seeds.List{listOf("a", 60), listOf("a", 60)}, 60, 0},
		"short files beyond the most": {[]seeds.List{listOf("a", 60), listOf("b", 60)}, 100, 20},
	} {
		if first, directory := seeds.Split(c.lists...); len(first) != c.first || len(directory) != c.directory {
			t.Errorf("%s: %d go first, and %d wait", name, len(first), len(directory))
		}
	}
}

func TestACompressedSeedFileIsCalledSo(t *testing.T) {
	for _, content := range []string{"\x1f\x8b\x08\x00", "PK\x03\x04"} {
		_, err := seeds.Read(strings.NewReader(content), stargazer.Names{})
		expect.Contains(t, "the error", fmt.Sprint(err), "unpack it")
	}
}

func TestFaultsInASeedFileAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"":                                   "names no host",
		"a.example\n\nb..example\n":          "line 3 is not a host name",
		`["a.example", "b.exa`:               "broken on line 1: unexpected EOF",
		"{\"host\":\"a.example\"}\n{host:1}": "broken on line 2",
		`{"data":[{"domain":"a.example"}`:    "unexpected EOF",
		`{"linked":["a.example"],"blocked":["b.example"]}`: `several lists of hosts, such as ".blocked" and ".linked"`,
		`[{"home":"a.example"}]`:                           "field named host, domain",
		`{"data":[{"name":"The A"}]}`:                      "the name of entry 1 is not a host name",
		`[{"domain":"a.example"},{"title":"B"}]`:           "the domain of entry 2 is not",
		"id,domain\n1,a.example\n,\n2,\n":                  "the domain of line 4 is not",
		"id,home\n1,a.example\n":                           "column or field named host",
		"title\nhost,n\n\"a.example,1\nb,2\n":              "line 3",
		strings.Repeat("a.example\n", 4<<20):               "larger than 32 MiB",
	} {
		list, err := seeds.Read(strings.NewReader(content), stargazer.Names{})
		if got := fmt.Sprint(err, list.FirstLeftOut); !strings.Contains(got, want) {
			t.Errorf("%.40q gives %q, want %q", content, got, want)
		}
	}
}

func FuzzSeeds(f *testing.F) {
	for _, content := range seedFiles {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		list, err := seeds.Read(strings.NewReader(content), stargazer.Names{})
		if err != nil {
			return
		}
		var plain strings.Builder
		for _, host := range list.Hosts {
			fmt.Fprintln(&plain, host)
		}
		if again, err := seeds.Read(strings.NewReader(plain.String()), stargazer.Names{}); err != nil || !slices.Equal(again.Hosts, list.Hosts) {
			t.Fatalf("%v reads back as %v, %v", list.Hosts, again.Hosts, err)
		}
	})
}
