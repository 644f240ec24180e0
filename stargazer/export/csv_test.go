package export

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestCSVTellsUnknownFromZero(t *testing.T) {
	want := `host,status,software,version,title,languages,accounts,monthly_active,posts,open_registrations,country,city,asn,network,cdn,peer_count,alias_of,suspect,suspect_reason,first_seen,described_at,last_visit,half_year_active,comments,registration,protocols,down_since,down_reason,release,counted
bare.test,down,,,,,,,,,,,,,,,,false,,,,,,,,,,,,false
full.test,up,soft,1.0+x,"'=A ""B""",de en,3,0,9,false,DE,Köln,64500,"Net, Inc.",Edge,4,,true,odd,2030-01-02T03:04:05.000Z,2030-01-02T03:04:06.000Z,2030-01-02T03:05:05.000Z,2,0,closed,activitypub zot,2030-01-02T03:05:05.000Z,dns,1.0,false
`
	if got := string(written(t, File{Table: Servers, Format: CSV}, bareAndFull)); got != want {
		t.Errorf("wrote\n%s", got)
	}
}

func TestNoCellStartsAFormula(t *testing.T) {
	expect.Property(t, func(rt *rapid.T) {
		title := rapid.StringOfN(rapid.RuneFrom([]rune("=+-@＝;\t\n \"a1,")), 0, 8, -1).Draw(rt, "title")
		out := written(t, File{Table: Servers, Format: CSV}, census{servers: []server{{Description: stargazer.Description{Title: title}}}})
		records, err := csv.NewReader(bytes.NewReader(out)).ReadAll()
		if err != nil {
			rt.Fatal(err)
		}
		cell := records[1][4]
		if strings.ReplaceAll(cell, "'", "") != title {
			rt.Fatalf("%q lost text", cell)
		}
		for _, piece := range strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(";\t\n", r) }) {
			if strings.IndexAny(strings.TrimLeft(piece, ` "`), "=+-@＝") == 0 {
				rt.Fatalf("%q holds a formula", cell)
			}
		}
	})
}
