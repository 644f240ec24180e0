package store

import (
	"context"
	"slices"
	"strconv"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

const (
	// SplitJobsWait outlasts an exporter's retries, which take about half a minute.
	SplitJobsWait = 2 * time.Minute
	maxSplitJobs  = 20_000
)

// SplitJob is a traced job of which only some spans have come. It waits in the
// database, since the others may come after a restart or to another replica.
type SplitJob struct {
	ID    string
	Since time.Time      // set when it is first stored
	Host  stargazer.Host // becomes stargazer.Others if that server is erased
	State string         // all else that is known of it; the store does not read this
}

const splitJobColumns = "id, since, host, state"

func (j *SplitJob) fields() []any { return []any{&j.ID, stamp{&j.Since}, text(&j.Host), &j.State} }

// Join is given the jobs that waited. It returns what to count, and which jobs are to wait from now on.
type Join func(waited []SplitJob, firstTime FirstTime) (traffic.Tally, []SplitJob, error)

// FirstTime notes that some deliveries are being counted, and returns those that never were before.
type FirstTime func(ids []int64) (map[int64]bool, error)

// AddTraces stores a batch of traces that names the given jobs, all of it or none.
func (s *Store) AddTraces(ctx context.Context, day stargazer.Day, jobs []string, join Join) error {
	return s.write(ctx, "store traces", func(t tx) error {
		return t.joinSplitJobs(day, join, "id "+t.amongKeys(), keysOf(slices.Values(jobs)))
	})
}

func (t tx) firstTimeOn(day stargazer.Day) FirstTime {
	return func(ids []int64) (map[int64]bool, error) {
		first, keys := make(map[int64]bool, len(ids)), make([]string, len(ids))
		if len(ids) == 0 {
			return first, nil
		}
		for i, id := range ids {
			keys[i] = strconv.FormatInt(id, 10)
		}
		var id int64
		return first, t.Each(whole(&id), func() error { first[id] = true; return nil },
			"INSERT INTO tallies (id, day) SELECT CAST(key AS BIGINT), $2 FROM "+t.Engine.Pairs+" WHERE TRUE ON CONFLICT DO NOTHING RETURNING id",
			keysOf(slices.Values(keys)), day)
	}
}

// EndSplitJobs gives join the jobs that have waited for SplitJobsWait. The caller
// says how long it has run since its last call.
func (s *Store) EndSplitJobs(ctx context.Context, day stargazer.Day, ran time.Duration, join Join) error {
	return s.write(ctx, "end the wait of split jobs", func(t tx) error {
		if s.ClockState().FarBehind() { // Our time stands still, perhaps for days.
			if err := t.Exec("UPDATE split_jobs SET since = since - $1", ran.Milliseconds()); err != nil {
				return err
			}
		}
		return t.joinSplitJobs(day, join, "since <= $1", t.now.Add(-SplitJobsWait).UnixMilli())
	})
}

func (t tx) joinSplitJobs(day stargazer.Day, join Join, filter string, args ...any) error {
	waited, err := list(t.conn, (*SplitJob).fields, "DELETE FROM split_jobs WHERE "+filter+" RETURNING "+splitJobColumns, args...)
	if err != nil {
		return err
	}
	tally, waiting, err := join(waited, t.firstTimeOn(day))
	if err == nil && len(tally.Traffic) > 0 {
		err = t.addTally(tally)
	}
	if err != nil || len(waiting) == 0 {
		return err
	}
	return t.saveSplitJobs(waiting)
}

// saveSplitJobs drops the jobs for which there is no room.
func (t tx) saveSplitJobs(jobs []SplitJob) error {
	var stored int
	if err := t.Row("SELECT count(*) FROM split_jobs").Scan(&stored); err != nil {
		return err
	}
	jobs = jobs[:min(len(jobs), max(maxSplitJobs-stored, 0))]
	var hosts []stargazer.Host
	for _, job := range jobs {
		hosts = append(hosts, job.Host)
	}
	erased, err := t.erasedAmong(hosts)
	if err != nil {
		return err
	}
	var values []any
	for _, job := range jobs {
		if job.Since.IsZero() {
			job.Since = t.now
		}
		if erased[job.Host] {
			job.Host = traffic.Others
		}
		values = append(values, job.fields()...)
	}
	return t.InsertAll("split_jobs", splitJobColumns, values, "")
}
