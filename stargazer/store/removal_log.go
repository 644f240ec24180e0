package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// RemovalLogName is the file beside the SQLite database that lists opt-outs and their
// ends. It outlives damage to the database, and only a restore reads it.
const RemovalLogName = "removals.log"

// removalLog has no file on PostgreSQL.
type removalLog struct {
	file       string
	disposable bool
}

// removal is a line of the log: its time, its id, its kind and up to two names.
// The database keeps the id of its last line, so a backup knows which lines are newer.
type removal struct {
	at         time.Time
	id         int64
	kind       removalKind
	host, with stargazer.Host
}

type removalKind string

const (
	logStarted   removalKind = "start"
	wasForgotten removalKind = "forget"
	wasUndone    removalKind = "undo"
	wasErased                = removalKind(stargazer.Erased)
	wasHidden                = removalKind(stargazer.Hidden)
	erasedAlong  removalKind = "erased-alias" // an earlier name of the second host
	barsHistory  removalKind = "no-history"
	cameBack     removalKind = "return"
)

var removalKinds = []removalKind{logStarted, wasForgotten, wasUndone, wasErased, wasHidden, erasedAlong, barsHistory, cameBack}

// String ends in a full stop, so that a line which was cut off never names another host.
func (r removal) String() string {
	return strings.TrimSpace(fmt.Sprintln(r.at.UTC().Format(time.RFC3339Nano), r.id, r.kind, r.host, r.with)) + " .\n"
}

func parseRemoval(line string) (r removal, ok bool) {
	words := strings.Fields(line)
	if len(words) < 4 || len(words) > 6 || words[len(words)-1] != "." {
		return r, false
	}
	at, badTime := time.Parse(time.RFC3339, words[0])
	id, badID := strconv.ParseInt(words[1], 10, 64)
	r = removal{at: at, id: id, kind: removalKind(words[2])}
	names := []*stargazer.Host{&r.host, &r.with}
	for i, name := range words[3 : len(words)-1] {
		if *names[i], _ = (stargazer.Names{Lab: true}).Parse(name); string(*names[i]) != name {
			return r, false
		}
	}
	return r, badTime == nil && badID == nil && slices.Contains(removalKinds, r.kind) && (r.host == "") == (r.kind == logStarted) &&
		(r.with != "" || r.kind != erasedAlong)
}

func (t tx) noteRemoval(r removal) { *t.removals = append(*t.removals, r) }

// noteWishes notes what a server's new state changes about its opt-out. The lines of
// a removal on request and of its undo stand for those changes too.
func (t tx) noteWishes(before, after stargazer.Record) {
	if n := len(*t.removals); n > 0 && (*t.removals)[n-1].host == after.Host {
		return
	}
	if after.NoHistory && !before.NoHistory {
		t.noteRemoval(removal{kind: barsHistory, host: after.Host})
	}
	if optOut := after.OptOut(); optOut != before.OptOut() {
		t.noteRemoval(removal{kind: cmp.Or(removalKind(optOut), cameBack), host: after.Host})
	}
}

// startRemovalLog gives the database a line to refer to, if it has none or the file is lost.
func (t tx) startRemovalLog() error {
	var last int64
	if err := t.Row("SELECT last_removal FROM state").Scan(number(&last)); err != nil {
		return err
	}
	if _, err := os.Stat(t.removalLog.file); err != nil || last == 0 {
		t.noteRemoval(removal{kind: logStarted})
	}
	return nil
}

// logRemovals runs just before the commit, so the log may repeat a removal but never lacks one.
func (t tx) logRemovals() error {
	if t.removalLog.file == "" || len(*t.removals) == 0 {
		return nil
	}
	var last int64
	lines := "\n" // This ends a line that a crash cut off.
	for _, r := range *t.removals {
		last = rand.Int64() | 1
		r.at, r.id = t.now, last
		lines += r.String()
	}
	if err := t.Exec("UPDATE state SET last_removal = $1", last); err != nil {
		return err
	}
	file, err := os.OpenFile(t.removalLog.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(lines); err == nil && !t.removalLog.disposable {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// since returns the lines that are newer than a backup, and whether they are known to be all.
// If the log does not hold the backup's last line, their times have to decide.
func (l removalLog) since(backup stateRow) (newer []removal, whole bool, err error) {
	text, err := os.ReadFile(l.file)
	if l.file == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	found := false
	for line := range strings.Lines(string(text)) {
		switch r, ok := parseRemoval(line); {
		case !ok:
			whole = whole && strings.TrimSpace(line) == ""
		case r.id == backup.lastRemoval:
			newer, found, whole = nil, true, true
		case found || len(newer) > 0 || !r.at.Before(backup.latest):
			newer = append(newer, r)
		}
	}
	return newer, whole, err
}

// repeatRemovals applies lines of the log to a restored database.
func (t tx) repeatRemovals(lines []removal) error {
	lastReturn := map[stargazer.Host]int{}
	for i, r := range lines {
		if r.kind == cameBack {
			lastReturn[r.host] = i
		}
	}
	for i, r := range lines {
		if r.kind == logStarted || r.kind == wasHidden && lastReturn[r.host] > i { // To hide deletes nothing, so its end undoes it.
			continue
		}
		if err := t.repeatRemoval(r); err != nil {
			return err
		}
	}
	return nil
}

func (t tx) repeatRemoval(r removal) error {
	d := &directory{conn: t.conn}
	before, forgotten := d.RecordOf(r.host), d.entry(r.host).Forgotten
	switch {
	case d.err != nil:
	case r.kind == wasForgotten:
		return t.forget(r.host, r.with)
	case r.kind == wasUndone && forgotten:
		_, d.err = t.undoForget(r.host)
	case r.kind == wasUndone, forgotten:
	case r.kind == erasedAlong:
		return t.eraseAlias(before, r.with)
	case r.kind == barsHistory:
		return t.repeatWishes(before, "", true)
	case r.kind != cameBack:
		return t.repeatWishes(before, stargazer.OptOut(r.kind), false)
	case before.OptOut() != "":
		// A server with a hidden past stays hidden until a visit has described it again.
		d.note(t.changeHost(r.host, func(h *hostRow) bool { h.MoveUp(t.schedule, queue.LeadLane, t.now); return true }))
		if before.Erased {
			d.note(t.saveServer(before, before.Readmitted(""), t.now))
			d.note(t.settleAliases(r.host))
		}
	}
	return d.err
}

// repeatWishes gives a restored server the opt-out, or the bar for archivers, that it has had
// since the backup. It keeps a place in the queue, so that it can lift them again.
func (t tx) repeatWishes(loaded stargazer.Record, optOut stargazer.OptOut, noHistory bool) error {
	kept := loaded
	kept.NoHistory = loaded.NoHistory || noHistory
	if optOut != "" {
		if err := t.changeHost(loaded.Host, func(h *hostRow) bool { return h.Lead(t.schedule, loaded.Status, t.now) }); err != nil {
			return err
		}
		kept.Status, kept.AliasOf = stargazer.OptedOut, ""
	}
	// An empty row tells a running service that a server which it knew is gone.
	switch kept.Status = cmp.Or(kept.Status, stargazer.Down); {
	case optOut == stargazer.Erased:
		return t.erase(loaded)
	case kept == loaded:
		return nil
	}
	return t.saveServer(loaded, kept, loaded.NextMoment(t.now))
}
