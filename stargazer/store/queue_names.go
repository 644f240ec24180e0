package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store/sqldb"
)

// Room for names that were never visited.
const (
	namesPerSource      = 150_000   // waiting, first named by one source
	namesInAll          = 1_000_000 // past this, each source may have only:
	namesPerSourceTight = 1_000
	absencesUntilDrop   = 4
)

// intakeBatch keeps each transaction short, so that claims and events get their turn.
const intakeBatch = 10_000

// These are above any number of siblings and any length of a domain, so that a listing packs into one number.
const siblingRange, lengthRange = 1024, 256

// TakeIn queues the names in a server's peer list, given in its order, and
// adds to the evidence for those that wait already. It can be repeated.
func (s *Store) TakeIn(ctx context.Context, from stargazer.Host, peers []stargazer.Host) error {
	return s.TakeInListings(ctx, from, stargazer.ListingsOf(peers))
}

// TakeInListings is TakeIn for a list whose names have their places already.
func (s *Store) TakeInListings(ctx context.Context, from stargazer.Host, listings []stargazer.Listing) error {
	for batch := range slices.Chunk(listings, intakeBatch) { // the end of the list first, should room run out
		object := s.packListings(batch)
		if err := s.write(ctx, "take in the peers of "+string(from), func(t tx) error { return t.takeIn(queue.SourceOf(from), object) }); err != nil {
			return err
		}
	}
	return nil
}

// packListings returns a JSON object, which tx.listed reads as rows.
func (s *Store) packListings(listings []stargazer.Listing) string {
	packed := make(map[stargazer.Host]int64, len(listings))
	for _, name := range listings {
		packed[name.Host] = ((queue.LotOf(s.lotKey, name.Host)*stargazer.Places+int64(name.Place))*siblingRange+int64(name.Siblings))*lengthRange +
			int64(len(name.Host.Domain()))
	}
	object, _ := json.Marshal(packed) // a map of strings to numbers always encodes
	return string(object)
}

// listed is the packed listings in $1, as a table.
func (t tx) listed() string {
	return fmt.Sprintf(`(SELECT key AS name, CAST(value AS BIGINT) / %[1]d / %[2]d / %[3]d AS own_lot, CAST(value AS BIGINT) / %[1]d / %[2]d %% %[3]d AS place,
		CAST(value AS BIGINT) / %[1]d %% %[2]d AS own_siblings, CAST(CAST(value AS BIGINT) %% %[1]d AS INTEGER) AS domain_length FROM %[4]s) AS listed`,
		lengthRange, siblingRange, stargazer.Places, t.Engine.Pairs)
}

func (t tx) takeIn(source queue.Source, object string) error {
	own, all, err := t.waitingFrom(source)
	if err != nil {
		return err
	}
	err = t.Exec(`UPDATE names SET voters = voters | $2, latest_source = $3, latest_place = place, place_sum = place_sum + place
		FROM `+t.listed()+` WHERE host = name AND voters & $2 = 0`, object, source.Vote(), int64(source))
	if err != nil {
		return err
	}
	areNew, err := t.pastFirstWeeks()
	if err != nil {
		return err
	}
	added, err := t.addNames(source, object, max(min(namesPerSource-own, namesInAll-all), namesPerSourceTight-own), areNew)
	if err != nil || added == 0 || own+added >= stats.OwnStratumFrom {
		return err
	}
	return t.Exec("UPDATE names SET stratum = 0 WHERE first_source = $1 AND stratum <> 0", int64(source))
}

// waitingFrom counts the waiting names that a source brought in, and all of them.
func (t tx) waitingFrom(source queue.Source) (own, all int64, err error) {
	err = t.Row(`SELECT CAST(coalesce(sum(CASE WHEN source = $1 THEN waiting END), 0) AS BIGINT),
		CAST(coalesce(sum(waiting), 0) AS BIGINT) FROM sources`, int64(source)).Scan(&own, &all)
	return own, all, err
}

// addNames stores the packed listings that are unknown so far, as many as there is room for.
func (t tx) addNames(source queue.Source, object string, room int64, areNew bool) (int64, error) {
	order := "" // they come in the table's order, which is quickest
	if room < intakeBatch {
		order = "ORDER BY listed.place DESC"
	}
	added, err := t.Change(`INSERT INTO names (host, voters, first_source, first_place, latest_source, latest_place, place_sum, siblings, lot, stratum, new_domain)
		SELECT name, $2, $3, place, $3, place, CASE WHEN CAST($2 AS BIGINT) = 0 THEN 0 ELSE place END, own_siblings, own_lot, $3,
			CASE WHEN $5 THEN substr(name, length(name) - domain_length + 1) END FROM `+t.listed()+`
		WHERE NOT EXISTS (SELECT 1 FROM names WHERE host = name) AND NOT EXISTS (SELECT 1 FROM hosts WHERE host = name)
		`+order+` LIMIT $4`, object, source.Vote(), int64(source), max(room, 0), areNew)
	if err != nil || added == 0 {
		return 0, err
	}
	return added, t.Exec(`INSERT INTO sources (source, waiting) VALUES ($1, $2)
		ON CONFLICT (source) DO UPDATE SET waiting = sources.waiting + excluded.waiting`, int64(source), added)
}

func (t tx) dropNames(hosts ...stargazer.Host) error {
	if len(hosts) == 0 {
		return nil
	}
	sources, err := list(t.conn, whole[int64], "DELETE FROM names WHERE host "+t.amongKeys()+" RETURNING first_source", keysOf(slices.Values(hosts)))
	dropped := map[int64]int64{}
	for _, source := range sources {
		dropped[source]++
	}
	for source, n := range dropped {
		if err == nil {
			err = t.Exec("UPDATE sources SET waiting = waiting - $2 WHERE source = $1", source, n)
		}
	}
	return err
}

// nameAbsent backs off a name that DNS does not know. It stays among the
// names, where it keeps using its source's room.
func (t tx) nameAbsent(host stargazer.Host) error {
	var absences int
	err := t.Row("UPDATE names SET absences = absences + 1, draw = NULL WHERE host = $1 RETURNING absences", host).Scan(&absences)
	switch {
	case missing(err):
		return nil
	case err != nil:
		return err
	case absences >= absencesUntilDrop:
		return t.dropNames(host)
	}
	due := t.now.Add(time.Duration(queue.AbsentRest(absences)) * t.schedule.Revisit)
	return t.Exec("UPDATE names SET due = $2 WHERE host = $1", host, due.UnixMilli())
}

// SourceAfter returns the next source that has names waiting, round and round,
// or ErrNotFound.
func (s *Store) SourceAfter(ctx context.Context, after queue.Source) (next queue.Source, err error) {
	err = s.read(ctx).Row(`SELECT coalesce((SELECT min(source) FROM sources WHERE source > $1 AND waiting > 0),
		(SELECT min(source) FROM sources WHERE waiting > 0)) WHERE EXISTS (SELECT 1 FROM sources WHERE waiting > 0)`, int64(after)).Scan(number(&next))
	if missing(err) {
		return 0, ErrNotFound
	}
	return next, err
}

// Names reads up to limit of the names that a source brought in, after the given
// one, and returns the evidence for those that are due. next is where to go on,
// or empty at the end.
func (s *Store) Names(ctx context.Context, source queue.Source, after stargazer.Host, now time.Time, limit int) (
	due []queue.Evidence, next stargazer.Host, err error,
) {
	e := queue.Evidence{First: queue.Mention{Source: source}}
	var dueAt int64
	read := 0
	err = s.read(ctx).Each([]any{
		text(&e.Host), number(&e.Voters), number(&e.First.Place), number(&e.Latest.Source), number(&e.Latest.Place),
		number(&e.PlaceSum), number(&e.Siblings), number(&e.Absences), number(&dueAt),
	}, func() error {
		if read++; dueAt <= now.UnixMilli() {
			due = append(due, e)
		}
		return nil
	}, `SELECT host, voters, first_place, latest_source, latest_place, place_sum, siblings, absences, due
		FROM names WHERE first_source = $1 AND host > $2 ORDER BY host LIMIT $3`, int64(source), after, limit)
	if read == limit {
		next = e.Host
	}
	return due, next, failed("read waiting names", err)
}

// Waiting reports whether a name is still among those never visited.
func (s *Store) Waiting(ctx context.Context, host stargazer.Host, now time.Time) (waiting bool, err error) {
	err = s.read(ctx).Row("SELECT EXISTS (SELECT 1 FROM names WHERE host = $1 AND due <= $2)", host, now.UnixMilli()).Scan(&waiting)
	return waiting, failed("look among waiting names for "+string(host), err)
}

// Weights returns what SaveWeights stored last, if anything.
func (s *Store) Weights(ctx context.Context) (weights []byte, err error) {
	err = s.read(ctx).Row("SELECT weights FROM hints").Scan(&weights)
	return weights, failed("read hints", unlessMissing(err))
}

// SaveWeights stores what the crawler has learnt about names.
func (s *Store) SaveWeights(ctx context.Context, weights []byte) error {
	return s.write(ctx, "save hints", func(t tx) error {
		return t.Exec(sqldb.Upsert("hints", "id", "weights"), 1, weights)
	})
}
