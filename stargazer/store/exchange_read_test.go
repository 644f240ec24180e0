package store_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func TestOfTheDaysOfFormat2OnlyTheFirstIsKnownToBePartial(t *testing.T) {
	fixture, err := os.ReadFile("testdata/format-2.db")
	config := store.Config{Dir: t.TempDir()}
	if err != nil || os.WriteFile(filepath.Join(config.Dir, store.FileName), fixture, 0o600) != nil {
		t.Fatal(err)
	}
	db := storetest.Engine{Config: func(testing.TB) store.Config { return config }}.Open(t)
	today := stargazer.DayOf(fixtureTime)
	_, err = db.AddExchange(t.Context(), traffic.Tally{Day: today, Minutes: traffic.MinutesOf(today, fixtureTime, fixtureTime)})
	db.Must(err)
	db.Must(db.CloseDays(t.Context(), today.Plus(1)))
	days, err := db.ExchangeDays(t.Context(), "", today)
	if db.Must(err); len(days) < 2 {
		t.Fatalf("%d days", len(days))
	}
	for i, day := range days {
		if got := day.Uptime.Partial(24 * time.Hour); got != (stargazer.Flag{Yes: i == 0, Known: i == 0}) || day.Uptime.Counted().Known {
			t.Errorf("%s: partial is %+v", day.Day, got)
		}
	}
}
