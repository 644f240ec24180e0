package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Room for names that were never visited. The longest honest list known has
// about 106,000 names, and the largest hosting domain about 300 servers.
const (
	namesPerList        = 300_000   // the last ones of a longer list
	namesPerDomain      = 1_000     // from one list, under one registrable domain
	namesPerSource      = 150_000   // waiting, first named by one source
	namesInAll          = 1_000_000 // past this, each source may have only:
	namesPerSourceTight = 1_000
	absencesUntilDrop   = 4
)

// intakeBatch keeps each transaction short, so that claims and events get their turn.
const intakeBatch = 10_000

// siblingRange packs a name's place and its siblings into one number.
const siblingRange = 1024

type mention struct {
	host   stargazer.Host
	packed int
}

// TakeIn queues the names in a server's peer list, given in its order, and
// adds to the evidence for those that wait already. It can be repeated.
func (s *Store) TakeIn(ctx context.Context, from stargazer.Host, peers []stargazer.Host) error {
	source := stargazer.SourceOf(from)
	for batch := range slices.Chunk(mentions(peers), intakeBatch) {
		packed := make(map[stargazer.Host]int, len(batch))
		for _, m := range batch {
			packed[m.host] = m.packed
		}
		object, err := json.Marshal(packed)
		if err != nil {
			return err
		}
		err = s.write(ctx, "take in the peers of "+string(from), func(t tx) error {
			return t.takeIn(source, string(object))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// mentions returns the names that get room, sorted as the table is.
func mentions(peers []stargazer.Host) []mention {
	siblings := map[string]int{}
	var kept []mention
	var domains []string
	for i := len(peers) - 1; i >= 0 && len(kept) < namesPerList; i-- {
		domain := peers[i].Domain()
		if siblings[domain] < namesPerDomain {
			siblings[domain]++
			place := (2*i + 1) * stargazer.Places / (2 * len(peers))
			kept, domains = append(kept, mention{peers[i], place * siblingRange}), append(domains, domain)
		}
	}
	for i := range kept {
		kept[i].packed += siblings[domains[i]]
	}
	slices.SortFunc(kept, func(a, b mention) int { return cmp.Compare(a.host, b.host) })
	return kept
}

func (t tx) takeIn(source stargazer.Source, object string) error {
	var own, all int64
	err := t.row(`SELECT CAST(coalesce(sum(CASE WHEN source = $1 THEN waiting END), 0) AS BIGINT),
		CAST(coalesce(sum(waiting), 0) AS BIGINT) FROM sources`, int64(source)).Scan(&own, &all)
	if err != nil {
		return err
	}
	room := max(min(namesPerSource-own, namesInAll-all), namesPerSourceTight-own, 0)
	listed := fmt.Sprintf(`(SELECT key AS name, CAST(value AS INTEGER) / %[1]d AS place, CAST(value AS INTEGER) %% %[1]d AS crowd
		FROM %[2]s) AS listed`, siblingRange, t.pairs)
	err = t.exec(`UPDATE names SET voters = voters | $2, latest_source = $3, latest_place = place, place_sum = place_sum + place
		FROM `+listed+` WHERE host = name AND voters & $2 = 0`, object, source.Vote(), int64(source))
	if err != nil {
		return err
	}
	added, err := t.change(`INSERT INTO names (host, voters, first_source, first_place, latest_source, latest_place, place_sum, siblings)
		SELECT name, $2, $3, place, $3, place, place, crowd FROM `+listed+`
		WHERE NOT EXISTS (SELECT 1 FROM names WHERE host = name) AND NOT EXISTS (SELECT 1 FROM hosts WHERE host = name)
		LIMIT $4`, object, source.Vote(), int64(source), room)
	if err != nil || added == 0 {
		return err
	}
	return t.exec(`INSERT INTO sources (source, waiting) VALUES ($1, $2)
		ON CONFLICT (source) DO UPDATE SET waiting = sources.waiting + excluded.waiting`, int64(source), added)
}

func (t tx) dropName(host stargazer.Host) error {
	var source int64
	err := t.row("DELETE FROM names WHERE host = $1 RETURNING first_source", host).Scan(&source)
	if missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return t.exec("UPDATE sources SET waiting = waiting - 1 WHERE source = $1", source)
}

// nameAbsent backs off a name that DNS does not know. It stays among the
// names, where it keeps using its source's room.
func (t tx) nameAbsent(host stargazer.Host) error {
	var absences int
	err := t.row("UPDATE names SET absences = absences + 1 WHERE host = $1 RETURNING absences", host).Scan(&absences)
	switch {
	case missing(err):
		return nil
	case err != nil:
		return err
	case absences >= absencesUntilDrop:
		return t.dropName(host)
	}
	due := t.now.Add(time.Duration(stargazer.Rest(absences+2)) * t.schedule.Revisit)
	return t.exec("UPDATE names SET due = $2 WHERE host = $1", host, due.UnixMilli())
}

// Names reads up to limit names after the given one, in order, and returns the
// evidence for those that are due. next is where to go on, or empty at the end.
func (s *Store) Names(ctx context.Context, after stargazer.Host, now time.Time, limit int) (due []stargazer.Evidence, next stargazer.Host, err error) {
	var e stargazer.Evidence
	var voters, first, latest, rest, dueAt int64
	read := 0
	// Small numbers come packed: each column read costs more than the row itself.
	err = s.read(ctx).each([]any{text(&e.Host), number(&voters), number(&first), number(&latest), number(&rest), number(&dueAt)}, func() error {
		if read++; dueAt <= now.UnixMilli() {
			e.Voters, e.First, e.Latest = voters, unpackMention(first), unpackMention(latest)
			e.PlaceSum, e.Siblings, e.Absences = int(rest>>20), int(rest>>8&0xfff), int(rest&0xff)
			due = append(due, e)
		}
		return nil
	}, `SELECT host, voters, first_source * 65536 + first_place, latest_source * 65536 + latest_place,
		CAST(place_sum AS BIGINT) * 1048576 + siblings * 256 + absences, due FROM names WHERE host > $1 ORDER BY host LIMIT $2`, after, limit)
	if err != nil {
		return nil, "", fmt.Errorf("read waiting names: %w", err)
	}
	if read == limit {
		next = e.Host
	}
	return due, next, nil
}

// Waiting reports whether a name is still among those never visited.
func (s *Store) Waiting(ctx context.Context, host stargazer.Host, now time.Time) (waiting bool, err error) {
	err = s.read(ctx).row("SELECT EXISTS (SELECT 1 FROM names WHERE host = $1 AND due <= $2)", host, now.UnixMilli()).Scan(&waiting)
	if err != nil {
		return false, fmt.Errorf("look for %s among waiting names: %w", host, err)
	}
	return waiting, nil
}

// Hints returns what SaveHints stored last, if anything.
func (s *Store) Hints(ctx context.Context) (weights []byte, err error) {
	if err := s.read(ctx).row("SELECT weights FROM hints").Scan(&weights); err != nil && !missing(err) {
		return nil, fmt.Errorf("read hints: %w", err)
	}
	return weights, nil
}

// SaveHints stores what the crawler has learnt about names.
func (s *Store) SaveHints(ctx context.Context, weights []byte) error {
	return s.write(ctx, "save hints", func(t tx) error {
		return t.exec(upsert("hints", "id", "weights"), 1, weights)
	})
}

func unpackMention(packed int64) stargazer.Mention {
	return stargazer.Mention{Source: stargazer.Source(packed >> 16), Place: int(packed & 0xffff)}
}
