package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestADirectoryCanBeGivenAgain(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		ctx := t.Context()
		seed := storetest.Described("seed.test", 500)
		seed.Peers = []stargazer.Host{"peer.test", "other.test"}
		db.Visit(seed)
		db.Must(db.Forget(ctx, "removed.test"))
		directory := queue.Directory{"seed.test": {}, "removed.test": {}, "peer.test": {}, "a.test": stargazer.CountOf(1000), "b.test": {}}
		db.Must(db.TakeInDirectory(ctx, directory))
		db.Visit(storetest.Described("b.test", 500))
		before, err := db.Queued(ctx, "b.test")
		db.Must(err)

		directory["a.test"], directory["c.test"] = stargazer.CountOf(5000), stargazer.CountOf(0)
		db.Must(errors.Join(db.TakeInDirectory(ctx, directory), db.TakeInDirectory(ctx, directory)))
		waiting, _, err := db.Names(ctx, queue.DirectorySource, "", db.Clock.Now(), 10)
		db.Must(err)
		var got string
		for _, name := range waiting {
			size, given := name.ListedSize()
			got += fmt.Sprintf("%s %.0f %t, ", name.Host, size/100, given)
		}
		expect.Equal(t, "what waits", got, "a.test 50 true, c.test 0 true, peer.test 0 false, ")
		after, err := db.Queued(ctx, "b.test")
		db.Must(err)
		expect.Equal(t, "a visited server's turn", after, before)
		progress, err := db.DirectoryProgress(ctx)
		db.Must(err)
		expect.Equal(t, "progress", [2]int64{progress.Tried(), progress.Names}, [2]int64{1, 4})
		reach, err := db.Reach(ctx)
		db.Must(err)
		expect.Equal(t, "known names", reach.Known, 7)
	})
}

func TestTheUpgradeTurnsALongLineOfSeedsIntoADirectory(t *testing.T) {
	for seeds, want := range map[int]int64{queue.MostSeeds: 0, queue.MostSeeds + 1: queue.MostSeeds + 1} {
		config := store.Config{Dir: t.TempDir()}
		file := filepath.Join(config.Dir, store.FileName)
		fixture, err := os.ReadFile("testdata/format-4.db")
		expect.NoError(t, errors.Join(err, os.WriteFile(file, fixture, 0o600)))
		old, err := sql.Open("sqlite", file)
		expect.NoError(t, err)
		_, err = old.ExecContext(t.Context(), `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
			INSERT INTO hosts (host, domain, lane, due) SELECT 's' || i || '.test', 's' || i || '.test', 'seed', i FROM n`, seeds)
		expect.NoError(t, errors.Join(err, old.Close()))
		db := openAs(t, config)
		progress, err := db.DirectoryProgress(t.Context())
		db.Must(err)
		first, err := db.Due(t.Context(), queue.SeedLane, db.Clock.Now(), false, 1000)
		db.Must(err)
		expect.Equal(t, "waiting and first", [2]int64{progress.Waiting, int64(len(first))}, [2]int64{want, int64(seeds) - want})
	}
}
