package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/stargazer/stargazer/store/sqldb"
)

// scratchFolder holds the copy that a backup or a restore works on. Its owner keeps a
// lock in it, so a folder with no lock was left by a process that was killed.
type scratchFolder struct {
	path string
	lock *sql.DB
}

// newScratchFolder also clears the folders with that prefix which others left.
func newScratchFolder(ctx context.Context, parent, prefix string) (f scratchFolder, err error) {
	entries, _ := os.ReadDir(parent) // Making the new folder reports a parent that is missing.
	for _, entry := range entries {
		number, found := strings.CutPrefix(entry.Name(), prefix)
		left := scratchFolder{path: filepath.Join(parent, entry.Name())}
		if _, err := strconv.ParseUint(number, 10, 64); found && err == nil && entry.IsDir() && !justMade(entry) && left.holdsOnlyOurFiles() {
			if !sqldb.IsBusy(left.takeLock(ctx, "rw")) {
				left.remove()
			} else {
				_ = left.lock.Close()
			}
		}
	}
	if f.path, err = os.MkdirTemp(parent, prefix); err != nil {
		return f, err
	}
	if err := f.takeLock(ctx, "rwc"); err != nil {
		f.remove()
		return f, err
	}
	return f, nil
}

// justMade reports whether a folder's owner may have yet to take its lock.
func justMade(folder fs.DirEntry) bool {
	info, err := folder.Info()
	return err != nil || time.Since(info.ModTime()).Abs() < time.Minute
}

var scratchFile = regexp.MustCompile(`^(lock|` + regexp.QuoteMeta(FileName) + `)(-wal|-shm|-journal)?$`)

func (f scratchFolder) holdsOnlyOurFiles() bool {
	files, err := os.ReadDir(f.path)
	return err == nil && !slices.ContainsFunc(files, func(file os.DirEntry) bool { return !scratchFile.MatchString(file.Name()) })
}

// takeLock uses SQLite's lock on an empty database, which works on every system and ends with its process.
func (f *scratchFolder) takeLock(ctx context.Context, mode string) error {
	file, err := filepath.Abs(filepath.Join(f.path, "lock"))
	f.lock, _ = sql.Open("sqlite", (&url.URL{Scheme: "file", Path: file, RawQuery: "mode=" + mode}).String()) // fails only for an unknown driver
	_, locking := f.lock.ExecContext(ctx, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
	return errors.Join(err, locking)
}

func (f scratchFolder) remove() {
	_ = f.lock.Close()
	_ = os.RemoveAll(f.path) // The next backup or restore tries again.
}
