package store

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

// churned is a database with a table whose rows move about, and the rows that it should hold.
type churned struct {
	*Store
	t      *testing.T
	random *rand.Rand
	rows   map[int]string
}

func newChurned(t *testing.T) *churned {
	s, err := Open(t.Context(), Config{Dir: t.TempDir(), Disposable: true})
	c := &churned{s, t, rand.New(rand.NewPCG(1, 2)), map[int]string{}}
	c.must(err)
	t.Cleanup(func() { _ = s.Close() })
	c.must(s.write(t.Context(), "create", func(t tx) error {
		return t.execAll([]string{"CREATE TABLE churn (id INTEGER PRIMARY KEY, words TEXT) WITHOUT ROWID", "CREATE TABLE numbered AS SELECT * FROM churn"})
	}))
	return c
}

func (c *churned) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// churn writes and deletes rows, some of which overflow their page with bytes that look like a tree page's first.
func (c *churned) churn(changes int) error {
	return c.write(context.Background(), "churn", func(t tx) (err error) {
		for range changes {
			id, words := c.random.IntN(20_000), strings.Repeat("\n\r\x02\x05", 1+c.random.IntN(150))
			if id%50 == 0 {
				words = strings.Repeat(words, 30)
			}
			if delete(c.rows, id); c.random.IntN(4) == 0 {
				err = errors.Join(err, t.execAll([]string{"DELETE FROM churn WHERE id = $1", "DELETE FROM numbered WHERE rowid = $1"}, id))
				continue
			}
			c.rows[id] = words
			err = errors.Join(err, t.execAll([]string{"REPLACE INTO churn VALUES ($1, $2)", "REPLACE INTO numbered (rowid, id, words) VALUES ($1, $1, $2)"}, id, words))
		}
		return err
	})
}

func (c *churned) toClear() []uint32 {
	pages, err := c.read(c.t.Context()).pagesToClear()
	c.must(err)
	return pages
}

func (c *churned) checkWhole() {
	db := c.read(c.t.Context())
	var verdict, words string
	if c.must(db.row("PRAGMA integrity_check").Scan(&verdict)); verdict != "ok" {
		c.t.Error(verdict)
	}
	id, same := 0, 0
	c.must(db.each([]any{&id, &words}, func() error {
		if c.rows[id] == words {
			same++
		}
		return nil
	}, "SELECT id, words FROM churn UNION ALL SELECT id, words FROM numbered"))
	if same != 2*len(c.rows) {
		c.t.Errorf("%d of %d rows are as they were written", same, 2*len(c.rows))
	}
}

func TestClearingPagesBesideAWriterChangesNoRow(t *testing.T) {
	c := newChurned(t)
	if c.must(c.churn(12_000)); len(c.toClear()) <= pagesPerTurn {
		t.Fatal("one turn would clear it all")
	}
	var writing sync.WaitGroup
	writing.Go(func() {
		for range 200 {
			if err := c.churn(5); err != nil {
				t.Error(err)
			}
		}
	})
	err := c.clearUnusedRoom(t.Context())
	writing.Wait()
	if c.must(errors.Join(err, c.clearUnusedRoom(t.Context()))); len(c.toClear()) > 0 {
		t.Errorf("pages %v are not clear", c.toClear())
	}
	c.checkWhole()
}

func TestPagesWrittenWhileTheFileIsReadAreClearedToo(t *testing.T) {
	for name, checkpoint := range map[string]string{"from an empty log": "TRUNCATE", "from a log that starts afresh": "PASSIVE", "from a log in use": "NOOP"} {
		t.Run(name, func(t *testing.T) {
			c := newChurned(t)
			c.must(c.churn(1000))
			c.must(conn{ctx: t.Context(), pool: c.writers}.exec("PRAGMA wal_checkpoint(" + checkpoint + ")"))
			c.must(c.inSnapshot(t.Context(), func(view conn) error {
				pages, err := view.pagesToClear()
				for range 6 { // more than the log holds before it is checkpointed
					err = errors.Join(err, c.churn(300))
				}
				return errors.Join(err, c.clearLastPages(t.Context(), pages))
			}))
			if left := c.toClear(); len(left) > 0 {
				t.Errorf("pages %v are not clear", left)
			}
			c.checkWhole()
		})
	}
}

func TestAFileWithPointerMapsIsRewrittenInstead(t *testing.T) {
	c := newChurned(t)
	c.must(conn{ctx: t.Context(), pool: c.writers}.execAll([]string{"PRAGMA auto_vacuum = INCREMENTAL", "VACUUM"}))
	c.must(c.churn(1000))
	c.must(c.write(t.Context(), "drop", func(t tx) error {
		return t.execAll([]string{"CREATE TABLE spare AS SELECT * FROM churn", "DROP TABLE spare"})
	}))
	c.must(c.clearUnusedRoom(t.Context()))
	var free int
	if c.must(c.read(t.Context()).row("PRAGMA freelist_count").Scan(&free)); free > 0 {
		t.Error("it was not rewritten")
	}
	c.checkWhole()
}

// leafPage has one row, "kept", between unused room and a gap that both hold "old!".
var leafPage = []byte("\x0a\x00\x14\x00\x01\x00\x10\x00" + "\x00\x10" + "\x00\x00old!" + "kept" + "\x00\x00\x00\x08old!" + "more")

func TestClearingAPageLeavesOnlyItsRows(t *testing.T) {
	page := slices.Clone(leafPage)
	if !clearPage(page) || !bytes.Equal(page, bytes.ReplaceAll(leafPage, []byte("old!"), make([]byte, 4))) {
		t.Errorf("%q", page)
	}
}

func FuzzClearPage(f *testing.F) {
	f.Add(leafPage)
	f.Fuzz(func(t *testing.T, before []byte) {
		page := slices.Clone(before)
		header := min(len(page), 8)
		if changed := clearPage(page); changed == bytes.Equal(page, before) || !bytes.Equal(page[:header], before[:header]) || clearPage(page) {
			t.Errorf("%x became %x, changed: %t", before, page, changed)
		}
	})
}
