package store

import (
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// upgradeSteps are the parts of upgrades that SQL cannot do. Each runs once, for a
// database that is older than its format. They all run after the last migration, since
// they use today's columns. To apply stricter rules, add applyTodaysRules under a new format.
var upgradeSteps = []struct {
	format int
	action string
	run    func(tx) error
}{
	{3, "pack the exchange", tx.packExchange},
	{3, "apply today's rules to what is stored", tx.applyTodaysRules},
	{3, "spread the tail's visits, and explain outages", tx.completeHosts},
	{3, "recall the partners", tx.recallContacts},
	{5, "recall why partners fail", tx.recallTroubles},
	{5, "date the start of the crawl", tx.dateCrawl},
	{5, "turn a long line of seeds into a directory", tx.seedsToDirectory},
}

func (t tx) upgradeRows(from int) error {
	for _, step := range upgradeSteps {
		if 0 < from && from < step.format {
			if err := step.run(t); err != nil {
				return failed(step.action, err)
			}
		}
	}
	return nil
}

// applyTodaysRules brings stored text, counts, copies and removals under today's rules. It can be repeated.
func (t tx) applyTodaysRules() error {
	err := t.applyToHosts([]hostStep{
		{"SELECT host FROM hosts WHERE forgotten AND forgotten_with IS NULL", func(host stargazer.Host) error { return t.forget(host, "") }},
		{"SELECT DISTINCT domain FROM servers WHERE first_seen IS NOT NULL", t.rejudgeDomain},
		{"SELECT host FROM servers WHERE " + inSizeIndex + " ORDER BY first_seen", t.mergeTwin},
		{"SELECT a.host FROM servers a JOIN servers o ON o.host = a.alias_of WHERE o.erased", t.foldHost},
	})
	if err != nil {
		return err
	}
	if err := t.recountGrowth(); err != nil {
		return err
	}
	return t.noteErasure() // so that the text that was cut leaves the files
}

// completeHosts adds what format 3 began to keep of each server.
func (t tx) completeHosts() error {
	return t.applyToHosts([]hostStep{
		{"SELECT host FROM hosts WHERE lane = 'tail' AND open_slot IS NULL", t.joinTail},
		{"SELECT DISTINCT host FROM snapshots WHERE status IN ('down', 'gone')", t.explainOutages},
	})
}

// hostStep is a change to each of the hosts that a query finds.
type hostStep struct {
	hosts string
	apply func(stargazer.Host) error
}

func (t tx) applyToHosts(steps []hostStep) error {
	for _, step := range steps {
		hosts, err := list(t.conn, whole[stargazer.Host], step.hosts)
		if err != nil {
			return err
		}
		for _, host := range hosts {
			if err := step.apply(host); err != nil {
				return err
			}
			// Settling as we go keeps the whole census's growth out of memory.
			if err := t.settleGrowth(); err != nil {
				return err
			}
			clear(t.touched)
		}
	}
	return nil
}

// recountGrowth works out the daily totals anew from the history.
func (t tx) recountGrowth() error {
	if err := t.Exec("DELETE FROM growth"); err != nil {
		return err
	}
	hosts, err := list(t.conn, whole[stargazer.Host], "SELECT host FROM servers WHERE first_seen IS NOT NULL")
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(hosts, pageSize) {
		for _, host := range batch {
			t.touched[host] = nil // It has no part in the empty table.
		}
		if err := t.settleGrowth(); err != nil {
			return err
		}
		clear(t.touched)
	}
	return nil
}

func (t tx) rejudgeDomain(domain stargazer.Host) error {
	stored, err := t.storedSnapshots(" WHERE host IN (SELECT host FROM servers WHERE domain = $1) ORDER BY observed_at", domain)
	if err != nil {
		return err
	}
	judged, latest := slices.Clone(stored), map[stargazer.Host]stargazer.Suspicion{}
	stargazer.Rejudge(judged)
	for i, snapshot := range judged {
		if latest[snapshot.Host] = snapshot.Suspicion; snapshot == stored[i] {
			continue
		}
		if err := t.beforeHistoryChanges(snapshot.Host); err != nil {
			return err
		}
		if err := t.saveSnapshot(snapshot); err != nil {
			return err
		}
	}
	for host, suspicion := range latest {
		before, err := t.record(host)
		if err != nil {
			return err
		}
		after := before
		after.Suspicion = suspicion
		if after.Server = after.Rejudged(stargazer.Description{}, true); after != before {
			if err := t.saveRecord(after); err != nil {
				return err
			}
		}
	}
	return nil
}

// mergeTwin makes a listed server that has always been a copy an alias, in the past too.
func (t tx) mergeTwin(host stargazer.Host) error {
	d := &directory{conn: t.conn}
	before := d.RecordOf(host)
	original := before.ElderTwin(t.now, d)
	if d.err != nil || original == "" || !before.Listed() {
		return d.err
	}
	if err := t.saveServer(before, before.WithOriginal(original), before.NextMoment(t.now)); err != nil {
		return err
	}
	if err := t.Exec("UPDATE snapshots SET status = 'alias', alias_of = $2 WHERE host = $1 AND status <> 'opted_out'", host, original); err != nil {
		return err
	}
	return t.settleAliases(host)
}

func (t tx) dateCrawl() error {
	return t.Exec("UPDATE state SET crawl_began = (SELECT min(ended_at) FROM visits) WHERE crawled")
}

// seedsToDirectory lets the seeds of a long file, which older releases put before all else, wait among the other names.
func (t tx) seedsToDirectory() error {
	hosts, err := list(t.conn, whole[stargazer.Host], `SELECT host FROM hosts
		WHERE lane = 'seed' AND last_visit IS NULL AND NOT forgotten AND partner_until IS NULL AND requested_due IS NULL ORDER BY due`)
	if err != nil || len(hosts) <= queue.MostSeeds {
		return err
	}
	if err := t.Exec("DELETE FROM hosts WHERE host "+t.amongKeys(), keysOf(slices.Values(hosts))); err != nil {
		return err
	}
	directory := queue.Directory{}
	for _, host := range hosts {
		directory[host] = stargazer.Count{}
	}
	return t.takeInDirectory(directory.Listings())
}
