package store

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// erasedHost is true of the host named by the expression %s if that was erased, or is an alias of a server that was.
const erasedHost = `EXISTS (SELECT 1 FROM servers es LEFT JOIN servers eo ON eo.host = es.alias_of
	WHERE es.host = %s AND (es.erased OR eo.erased))`

// erasedAmong returns those of the hosts that erasedHost is true of.
func (t tx) erasedAmong(hosts []stargazer.Host) (map[stargazer.Host]bool, error) {
	var host stargazer.Host
	erased := map[stargazer.Host]bool{}
	if len(hosts) == 0 {
		return erased, nil
	}
	return erased, t.Each(whole(&host), func() error { erased[host] = true; return nil },
		"SELECT s.host FROM servers s WHERE s.host "+t.amongKeys()+" AND "+fmt.Sprintf(erasedHost, "s.host"), keysOf(slices.Values(hosts)))
}

// erase leaves the name and the status.
func (t tx) erase(before stargazer.Record) error {
	if before.Erased {
		return nil
	}
	if err := t.eraseHistory(before.Host, endOfTime); err != nil {
		return err
	}
	if err := errors.Join(t.eraseExchange(before.Host), t.dropNames(before.Host)); err != nil {
		return err
	}
	if err := t.saveServer(before, before.Blanked(), t.now); err != nil {
		return err
	}
	if err := t.settleAliases(before.Host); err != nil {
		return err
	}
	return t.eraseAliases(before.Host)
}

// takeAliasesAlong prepares for a change to a server that hides, shows or erases
// the past of its earlier names.
func (t tx) takeAliasesAlong(before, after stargazer.Record) error {
	if after.NoHistory && !before.NoHistory {
		return t.eraseAliases(after.Host)
	}
	if (before.Status == stargazer.OptedOut) == (after.Status == stargazer.OptedOut) && before.NoHistory == after.NoHistory {
		return nil
	}
	d := &directory{conn: t.conn}
	for _, name := range d.aliasesOf(after.Host) {
		d.note(t.beforeHistoryChanges(name))
	}
	return d.err
}

// eraseAliases erases what is kept of a server under its other names. They stay
// its aliases, and so stay hidden.
func (t tx) eraseAliases(original stargazer.Host) error {
	d := &directory{conn: t.conn}
	for _, name := range d.aliasesOf(original) {
		d.note(t.eraseAlias(d.RecordOf(name), original))
	}
	return d.err
}

func (t tx) eraseAlias(before stargazer.Record, original stargazer.Host) error {
	server, err := t.record(original)
	if err == nil && server.Erased { // A request to keep no history does not erase counts of deliveries.
		err = t.eraseExchange(before.Host)
	}
	if err != nil {
		return err
	}
	if err := t.eraseHistory(before.Host, endOfTime); err != nil {
		return err
	}
	if !before.FirstSeen.IsZero() {
		t.noteRemoval(removal{kind: erasedAlong, host: before.Host, with: original})
	}
	return t.saveServer(before, before.AsErasedAlias(server), t.now)
}

// eraseExchange takes a name out of all that is kept of our dealings with it.
func (t tx) eraseExchange(host stargazer.Host) error {
	return errors.Join(t.foldHost(host), t.ExecAll([]string{
		"DELETE FROM partners WHERE host = $1",
		"DELETE FROM notices WHERE host = $1",
		"UPDATE split_jobs SET host = NULL WHERE host = $1",
	}, host), t.noteErasure())
}

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// eraseHistory deletes the host's snapshots, and its visits before the given time.
func (t tx) eraseHistory(host stargazer.Host, visitsBefore time.Time) error {
	if err := t.beforeHistoryChanges(host); err != nil {
		return err
	}
	if err := t.Exec("DELETE FROM visits WHERE host = $1 AND ended_at < $2", host, visitsBefore.UnixMilli()); err != nil {
		return err
	}
	snapshots, err := t.Change("DELETE FROM snapshots WHERE host = $1", host)
	// A lone snapshot that is only being renewed is not worth a scrub.
	if err != nil || snapshots == 0 || snapshots == 1 && visitsBefore != endOfTime {
		return err
	}
	return t.noteErasure()
}

// noteErasure has the next scrub clear what was deleted from the files.
func (t tx) noteErasure() error { return t.Exec("UPDATE state SET erasures = erasures + 1") }
