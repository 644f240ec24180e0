package store_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

var keepFormat = flag.Bool("keep-format", false, "write the fixture of the newest format, if it has none")

// fixtureTime is on the last day that populate fills.
var fixtureTime = storetest.Start.Add(week + 49*time.Hour)

// contents is all that can be read of a populated database.
func contents(t *testing.T, db *storetest.DB) string {
	ctx := t.Context()
	var text strings.Builder
	show := func(value any, err error) {
		if !errors.Is(err, store.ErrNotFound) {
			db.Must(err)
			db.Must(json.NewEncoder(&text).Encode(value))
		}
	}
	for _, host := range []stargazer.Host{"a.test", "www.a.test", "small.test", "shy.test", "dead.test", "forgotten.test"} {
		show(db.Server(ctx, host, present))
		show(db.History(ctx, host))
		show(db.LastVisit(ctx, host))
		show(db.Queued(ctx, host))
	}
	today := stargazer.DayOf(fixtureTime)
	show(db.Growth(ctx, today))
	closed, err := db.PrivateExchange(ctx, today.Plus(-1))
	closed.RowsHaveTypes = false     // it is not stored
	closed.Uptime = traffic.Uptime{} // older formats did not keep it
	show(closed, err)
	open, err := db.PrivateExchange(ctx, today)
	show(open.Servers, err)
	show(db.Weights(ctx))
	waiting, _, err := db.Names(ctx, queue.SourceOf("a.test"), "", fixtureTime, 10)
	show(waiting, err)
	show(db.AddExchange(ctx, traffic.Tally{Day: today, ID: 2}))
	_, err = db.Claim(ctx, "forgotten.test")
	show(refused(err), nil)
	return text.String()
}

// blankFields lets a field that is newer than a fixture be absent from it, if it is blank.
var blankFields = cmpopts.IgnoreMapEntries(func(_ string, value any) bool {
	return value == nil || value == "" || value == false || value == time.Time{}.Format(time.RFC3339)
})

func decoded(t *testing.T, lines string) (values []any) {
	for line := range strings.Lines(lines) {
		var value any
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
	return values
}

func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	migrations, _ := filepath.Glob("migrations/*.sql")
	newest := fmt.Sprintf("testdata/format-%d.db", len(migrations))
	if _, err := os.Stat(newest); err != nil && *keepFormat {
		writeFixture(t, newest)
	} else if err != nil {
		t.Errorf("%v: run this test with -keep-format", err)
	}
	fixtures, _ := filepath.Glob("testdata/format-*.db")
	for _, fixture := range fixtures {
		file, err := os.ReadFile(fixture)
		want, missing := os.ReadFile(strings.TrimSuffix(fixture, "db") + "jsonl")
		config := store.Config{Dir: t.TempDir()}
		copied := filepath.Join(config.Dir, store.FileName)
		if err := errors.Join(err, missing, os.WriteFile(copied, file, 0o600)); err != nil {
			t.Fatal(err)
		}
		check := func(t *testing.T, db *storetest.DB) {
			if diff := cmp.Diff(decoded(t, string(want)), decoded(t, contents(t, db)), blankFields); diff != "" {
				t.Errorf("%s: %s", fixture, diff)
			}
			db.Visit(storetest.Described("a.test", 700))
		}
		storetest.Each(t, func(t *testing.T, db *storetest.DB) {
			db.Clock.Set(fixtureTime)
			restore(t, db, copied, true)
			check(t, db)
		})
		opened := storetest.Engine{Config: func(testing.TB) store.Config { return config }}.Open(t)
		opened.Clock.Set(fixtureTime)
		check(t, opened)
	}
}

func TestOfThePartnersThatFailedInFormat4OnlyThoseWithSeveralFailuresStillDo(t *testing.T) {
	fixture, err := os.ReadFile("testdata/format-4.db")
	config := store.Config{Dir: t.TempDir()}
	file := filepath.Join(config.Dir, store.FileName)
	expect.NoError(t, errors.Join(err, os.WriteFile(file, fixture, 0o600)))
	raw, err := sql.Open("sqlite", file)
	expect.NoError(t, err)
	// The outcomes are one failure, and ten.
	_, err = raw.ExecContext(t.Context(), `INSERT INTO partners (host, first_seen, last_seen, days_heard, outcomes, failing_since)
		VALUES ('once.test', $1, $1, 0, 3, $1), ('often.test', $1, $1, 0, 2047, $1)`, fixtureTime.Add(-time.Hour).UnixMilli())
	expect.NoError(t, errors.Join(err, raw.Close()))
	db := openAs(t, config)
	db.Clock.Set(fixtureTime)
	for _, host := range []stargazer.Host{"once.test", "often.test"} {
		hearFrom(t, db, host, stargazer.DayOf(fixtureTime))
	}
	partners, err := db.Partners(t.Context())
	db.Must(err)
	states := map[stargazer.Host]traffic.PartnerState{}
	for _, p := range partners.List {
		states[p.Host] = p.State(&partners.All, fixtureTime)
	}
	expect.Equal(t, "the states", fmt.Sprint(states), "map[a.test:new often.test:failing once.test:new]")
}

func writeFixture(t *testing.T, name string) {
	db := storetest.SQLite.Open(t)
	populate(t, db)
	db.Clock.Set(fixtureTime)
	db.Must(os.MkdirAll("testdata", 0o755))
	db.Exec("VACUUM INTO $1", name)
	db.Must(os.WriteFile(strings.TrimSuffix(name, "db")+"jsonl", []byte(contents(t, db)), 0o644))
}
