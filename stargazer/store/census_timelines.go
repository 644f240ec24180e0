package store

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

// Timelines yields the public past of each name that has one, by name and up to a time;
// the zero time is the present. Beside what decides whether a server counts, its snapshots
// hold only the given columns, since reading a column costs more than finding its row.
// They are valid until the next timeline is asked for. It ends after yielding an error.
func (s *Store) Timelines(ctx context.Context, until time.Time, columns ...string) iter.Seq2[stargazer.Timeline, error] {
	return s.TimelinesOf(ctx, nil, stats.Period{At: until}, columns...)
}

var countingColumns = []string{"status", "suspicion", "described_at"}

// TimelinesOf is Timelines for the names that may have run one of some programs, or for all names if none
// is given. A timeline may start as late as the last snapshot before the period that holds all of a server's part in the totals.
func (s *Store) TimelinesOf(ctx context.Context, software []string, period stats.Period, columns ...string) iter.Seq2[stargazer.Timeline, error] {
	if len(software) == 0 {
		return s.timelines(ctx, period, columnsNamed(slices.Concat(columns, countingColumns)...), hostsBetween)
	}
	var conditions []string
	var prefixes []any
	for i, name := range software { // A small server's software name is shortened when it is shown.
		conditions, prefixes = append(conditions, fmt.Sprintf("software LIKE $%d ESCAPE '!'", i+1)), append(prefixes, likeEscapes.Replace(name)+"%")
	}
	hosts, err := list(s.read(ctx), whole[stargazer.Host], "SELECT DISTINCT host FROM snapshots WHERE "+strings.Join(conditions, " OR "), prefixes...)
	if err != nil {
		return func(yield func(stargazer.Timeline, error) bool) {
			yield(stargazer.Timeline{}, failed("read history", err))
		}
	}
	slices.Sort(hosts)
	return s.timelines(ctx, period, columnsNamed(slices.Concat(columns, countingColumns, []string{"software"})...), func(after, last stargazer.Host) hostSet {
		from, _ := slices.BinarySearch(hosts, after+" ")
		to, _ := slices.BinarySearch(hosts, last+" ")
		return s.read(ctx).hostsAmong(hosts[from:to])
	})
}

var likeEscapes = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// Visits yields the visits after which a server was listed, by name and then oldest
// first, up to a time; the zero time is the present. It ends after yielding an error.
func (s *Store) Visits(ctx context.Context, until time.Time) iter.Seq2[stargazer.Visit, error] {
	return func(yield func(stargazer.Visit, error) bool) {
		for timeline, err := range s.timelines(ctx, stats.Period{At: until}, columnsNamed("status"), hostsBetween) {
			if err != nil {
				yield(stargazer.Visit{}, err)
				return
			}
			for visit := range timeline.ListedVisits {
				if !yield(visit, nil) {
					return
				}
			}
		}
	}
}

// historyPage is the past of some names. Both lists are by name and then oldest first.
type historyPage struct {
	snapshots []stargazer.Snapshot
	visits    []stargazer.Visit
}

// timelines gives one only to a name with snapshots that may be shown. Choose picks the names within each page.
func (s *Store) timelines(ctx context.Context, period stats.Period, wanted columns, choose func(after, last stargazer.Host) hostSet) iter.Seq2[stargazer.Timeline, error] {
	if period.At.IsZero() {
		period.At = endOfTime
	}
	return func(yield func(stargazer.Timeline, error) bool) {
		for page, err := range pages(ctx, s, historiesAtOnce, func(db conn, page *historyPage, after, last stargazer.Host) error {
			return db.readHistory(page, wanted, choose(after, last), period)
		}) {
			if err != nil {
				yield(stargazer.Timeline{}, failed("read history", err))
				return
			}
			for snapshots, visits := page.snapshots, page.visits; len(snapshots) > 0; {
				var timeline stargazer.Timeline
				host := snapshots[0].Host
				timeline.Snapshots, snapshots = leading(snapshots, func(s *stargazer.Snapshot) bool { return s.Host == host })
				_, visits = leading(visits, func(v *stargazer.Visit) bool { return v.Host < host })
				timeline.Visits, visits = leading(visits, func(v *stargazer.Visit) bool { return v.Host == host })
				if !yield(timeline, nil) {
					return
				}
			}
		}
	}
}

// leading splits a list before the first item that fails a test.
func leading[T any](items []T, test func(*T) bool) (passed, rest []T) {
	n := 0
	for n < len(items) && test(&items[n]) {
		n++
	}
	return items[:n:n], items[n:]
}

// readHistory reads the past of some names. The snapshots are read last, so an
// opt-out that comes between the queries hides the visits too.
func (c conn) readHistory(page *historyPage, wanted columns, hosts hostSet, period stats.Period) error {
	page.visits = page.visits[:0]
	var v stargazer.Visit
	rows, args := rowsOf("visits", "ended_at", hosts, period)
	err := c.Each([]any{text(&v.Host), stamp{&v.EndedAt}, text(&v.Outcome)}, func() error { page.visits = append(page.visits, v); return nil },
		"SELECT host, ended_at, outcome FROM "+rows+" AND "+changingVisit+" ORDER BY host, ended_at", args...)
	if err == nil {
		page.snapshots, err = c.snapshots(page.snapshots, wanted, hosts, period)
	}
	return err
}

// rowsOf returns what follows FROM, in a query for the rows of history that some names need for a period.
func rowsOf(table, timeColumn string, hosts hostSet, period stats.Period) (string, []any) {
	args := hosts.and(period.At.UnixMilli())
	until := fmt.Sprintf("%s + 0 <= $%d", timeColumn, len(args)) // + 0 avoids the index by time
	if period.From.IsZero() {
		return table + " WHERE " + hosts.condition + " AND " + until, args
	}
	return fmt.Sprintf(`(SELECT host AS name FROM servers WHERE %s) names CROSS JOIN %s WHERE host = name AND %s AND %s >= coalesce((
		SELECT observed_at FROM snapshots WHERE host = name AND observed_at <= $%d AND described_at = observed_at
			AND status = 'up' AND suspicion IS NULL AND accounts IS NOT NULL AND monthly_active IS NOT NULL ORDER BY observed_at DESC LIMIT 1), 0)`,
		hosts.condition, table, until, timeColumn, len(args)+1), append(args, period.From.UnixMilli())
}

// StaleReadings counts the servers that are up, but whose reading is too old to count
// by now. That number changes with time alone, and so with no new revision.
func (s *Store) StaleReadings(ctx context.Context) (count int64, err error) {
	now, err := s.Now(ctx)
	if err != nil {
		return 0, err
	}
	err = s.read(ctx).Row("SELECT count(*) FROM servers WHERE status = 'up' AND described_at <= $1", now.Add(-stargazer.FreshFor).UnixMilli()).Scan(&count)
	return count, failed("count stale readings", err)
}
