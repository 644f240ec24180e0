package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func openWritten(content []byte) (*parquet.File, error) {
	return parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
}

func wellFormed(format Format, content []byte) bool {
	switch format.Name {
	case CSV.Name:
		_, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
		return err == nil
	case JSONL.Name:
		for line := range bytes.Lines(content) {
			if !json.Valid(line) {
				return false
			}
		}
		return true
	}
	_, err := openWritten(content)
	return err == nil
}

// pipe notes where each write ended, and is full after room bytes.
type pipe struct {
	content []byte
	ends    []int
	room    int
}

func (p *pipe) Write(piece []byte) (int, error) {
	if len(p.content)+len(piece) > p.room {
		return 0, io.ErrClosedPipe
	}
	p.content = append(p.content, piece...)
	p.ends = append(p.ends, len(p.content))
	return len(piece), nil
}

func TestAnExportThatBreaksOffNeverLooksComplete(t *testing.T) {
	failure := errors.New("the database went away")
	for _, format := range Formats {
		t.Run(format.Name, func(t *testing.T) {
			file, servers := File{Table: Servers, Format: format}, 500
			if format.Name == Parquet.Name {
				servers = rowsPerGroup + 1
			}
			source, whole := censusOf(servers), &pipe{room: 1 << 30}
			if err := file.Write(t.Context(), whole, source); err != nil || !wellFormed(format, whole.content) || len(whole.ends) < 2 {
				t.Fatalf("the whole file: error %v, %d writes", err, len(whole.ends))
			}
			for _, end := range whole.ends[:len(whole.ends)-1] {
				if wellFormed(format, whole.content[:end]) {
					t.Errorf("a process that is killed at byte %d leaves a well-formed file", end)
				}
			}
			for _, room := range []int{0, len(whole.content) - 1} {
				if err := file.Write(t.Context(), &pipe{room: room}, source); !errors.Is(err, io.ErrClosedPipe) {
					t.Errorf("with room for %d bytes: error %v", room, err)
				}
			}
			for _, rows := range []int{0, 1, servers} {
				var out bytes.Buffer
				err := file.Write(t.Context(), &out, census{servers: source.servers[:rows], failure: failure})
				if !errors.Is(err, failure) || rows == 0 && out.Len() > 0 || wellFormed(format, append(out.Bytes(), BrokenOff...)) {
					t.Errorf("failing after %d rows: error %v, %d bytes", rows, err, out.Len())
				}
			}
		})
	}
}

func TestJSONLinesHoldEveryFieldAndTheTextAsItIs(t *testing.T) {
	want := `{"host":"bare.test","status":"down","software":null,"version":null,"title":null,"languages":null,"accounts":null,"monthly_active":null,"posts":null,` +
		`"open_registrations":null,"country":null,"city":null,"asn":null,"network":null,"cdn":null,"peer_count":null,"alias_of":null,` +
		`"suspect":false,"suspect_reason":null,"first_seen":null,"described_at":null,"last_visit":null,` +
		`"half_year_active":null,"comments":null,"registration":null,"protocols":null,"down_since":null,"down_reason":null,"release":null,"counted":false}` + "\n" +
		`{"host":"full.test","status":"up","software":"soft","version":"1.0+x","title":"=A \"B\"","languages":"de en","accounts":3,"monthly_active":0,"posts":9,` +
		`"open_registrations":false,"country":"DE","city":"Köln","asn":64500,"network":"Net, Inc.","cdn":"Edge","peer_count":4,"alias_of":null,` +
		`"suspect":true,"suspect_reason":"odd","first_seen":"2030-01-02T03:04:05.000Z","described_at":"2030-01-02T03:04:06.000Z","last_visit":"2030-01-02T03:05:05.000Z",` +
		`"half_year_active":2,"comments":0,"registration":"closed","protocols":"activitypub zot","down_since":"2030-01-02T03:05:05.000Z","down_reason":"dns","release":"1.0","counted":false}` + "\n"
	if got := string(written(t, File{Table: Servers, Format: JSONL}, bareAndFull)); got != want {
		t.Errorf("wrote\n%s", got)
	}
}

func TestParquetHasBoundedGroupsAndItsCredit(t *testing.T) {
	file, err := openWritten(written(t, File{Servers, Parquet, Edition{At: seen, License: "CC0-1.0"}}, censusOf(rowsPerGroup+1)))
	if err != nil {
		t.Fatal(err)
	}
	if groups := file.RowGroups(); len(groups) != 2 || groups[1].NumRows() != 1 {
		t.Errorf("%d row groups", len(groups))
	}
	for key, want := range map[string]string{"license": "CC0-1.0", "at": "2030-01-02T03:04:05.000Z", "attribution": DBIP.Credit(), "simulated": "false"} {
		if got, _ := file.Lookup(key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}
