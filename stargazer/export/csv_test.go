package export

import (
	"encoding/csv"
	"errors"
	"iter"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/stargazer/stargazer"
)

func rowsThen(failure error, servers ...server) iter.Seq2[server, error] {
	return func(yield func(server, error) bool) {
		for _, s := range servers {
			if !yield(s, nil) {
				return
			}
		}
		if failure != nil {
			yield(server{}, failure)
		}
	}
}

func TestCSVTellsUnknownFromZero(t *testing.T) {
	at := time.Date(2030, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600))
	var out strings.Builder
	err := Servers.WriteCSV(&out, rowsThen(nil, server{Host: "bare.test", Status: stargazer.Down}, server{
		Host: "full.test", Status: stargazer.Up, Suspicion: "odd", FirstSeen: at, DescribedAt: at.Add(time.Second), LastVisit: at.Add(time.Minute),
		Location: stargazer.Location{Country: "DE", City: "Köln", ASN: 64500, Network: "Net, Inc.", CDN: "Edge"},
		Description: stargazer.Description{
			Software: "soft", Version: "1.0+x", Title: `=A "B"`, Languages: "de en", OpenRegistrations: stargazer.FlagOf(false),
			Accounts: stargazer.CountOf(3), MonthlyActive: stargazer.CountOf(0), Posts: stargazer.CountOf(9), PeerCount: stargazer.CountOf(4),
		},
	}))
	want := `host,status,software,version,title,languages,accounts,monthly_active,posts,open_registrations,country,city,asn,network,cdn,peer_count,alias_of,suspect,suspect_reason,first_seen,described_at,last_visit
bare.test,down,,,,,,,,,,,,,,,,false,,,,
full.test,up,soft,1.0+x,"'=A ""B""",de en,3,0,9,false,DE,Köln,64500,"Net, Inc.",Edge,4,,true,odd,2030-01-02T03:04:05.000Z,2030-01-02T03:04:06.000Z,2030-01-02T03:05:05.000Z
`
	if err != nil || out.String() != want {
		t.Errorf("error %v, wrote\n%s", err, &out)
	}
}

func TestNoCellStartsAFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		title := rapid.StringOfN(rapid.RuneFrom([]rune("=+-@＝;\t \"a1,")), 0, 8, -1).Draw(t, "title")
		var out strings.Builder
		if err := Servers.WriteCSV(&out, rowsThen(nil, server{Description: stargazer.Description{Title: title}})); err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		cell := records[1][4]
		if strings.ReplaceAll(cell, "'", "") != title {
			t.Fatalf("%q lost text", cell)
		}
		for _, piece := range strings.FieldsFunc(cell, func(r rune) bool { return r == ';' || r == '\t' }) {
			if strings.IndexAny(strings.TrimLeft(piece, ` "`), "=+-@＝") == 0 {
				t.Fatalf("%q holds a formula", cell)
			}
		}
	})
}

func TestAnExportThatBreaksOffIsNotValidCSV(t *testing.T) {
	failure := errors.New("the database went away")
	var out strings.Builder
	if err := Servers.WriteCSV(&out, rowsThen(failure)); !errors.Is(err, failure) || out.Len() > 0 {
		t.Errorf("failing at once: error %v, wrote %q", err, &out)
	}
	if err := Servers.WriteCSV(&out, rowsThen(failure, server{Host: "a.test"})); !errors.Is(err, failure) {
		t.Errorf("error %v", err)
	}
	if _, err := csv.NewReader(strings.NewReader(out.String())).ReadAll(); !errors.Is(err, csv.ErrQuote) {
		t.Errorf("reading %q gave %v", &out, err)
	}
}
