package store

import (
	"context"
	"math"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
)

// Undrawn returns the names of a stratum that the survey should draw next.
func (s *Store) Undrawn(ctx context.Context, stratum queue.Source, limit int) ([]stargazer.Host, error) {
	hosts, err := list(s.read(ctx), whole[stargazer.Host],
		"SELECT host FROM names WHERE stratum = $1 AND draw IS NULL AND absences = 0 ORDER BY lot LIMIT $2", int64(stratum), limit)
	return hosts, failed("read the names to draw", err)
}

// ClaimDrawn is Claim for a name that the survey drew, which stays among the waiting names.
func (s *Store) ClaimDrawn(ctx context.Context, host stargazer.Host) (claim Claim, err error) {
	err = s.write(ctx, "claim "+string(host), func(t tx) error {
		if err := t.Exec("UPDATE names SET draw = $2 WHERE host = $1", host, queue.DrawVisited); err != nil {
			return err
		}
		claim, err = t.claim(host, true)
		return err
	})
	return claim, err
}

// DrawnUnvisited records a name that the survey drew and that gets no visit.
func (s *Store) DrawnUnvisited(ctx context.Context, host stargazer.Host, draw queue.Draw) error {
	return s.write(ctx, "record the draw of "+string(host), func(t tx) (err error) {
		var misses queue.DomainMisses
		if draw == queue.DrawHeld {
			if misses, err = s.domainMisses(t.conn, host, t.now); err != nil {
				return err
			}
		}
		return t.Exec("UPDATE names SET draw = $2, chance = $3 WHERE host = $1", host, draw, int64(1000*misses.Chance()))
	})
}

// Surveyed returns what the survey found at a waiting name, if it visited it.
func (s *Store) Surveyed(ctx context.Context, host stargazer.Host) (server stargazer.Server, visited bool, err error) {
	d := &directory{conn: s.read(ctx)}
	if visited = len(d.hosts("SELECT host FROM names WHERE host = $1 AND draw = 'visited'", host)) > 0; visited {
		server = d.RecordOf(host).Server
	}
	return server, visited, failed("read the survey of "+string(host), d.err)
}

// DropName takes a name that the survey visited off the waiting names, once the ranking has reached it.
func (s *Store) DropName(ctx context.Context, host stargazer.Host) error {
	return s.write(ctx, "drop the name "+string(host), func(t tx) error { return t.dropNames(host) })
}

// Strata returns how the survey stands. It also counts the seeds and leads that
// wait for their first visit, which no sample speaks for.
func (s *Store) Strata(ctx context.Context, now time.Time) (strata []stats.Stratum, unsampled int64, err error) {
	d := &directory{conn: s.read(ctx)}
	strata, err = list(d.conn, func(s *stats.Stratum) []any { return []any{number(&s.ID), &s.Undrawn} },
		"SELECT stratum, count(*) FROM names WHERE draw IS NULL AND absences = 0 GROUP BY stratum ORDER BY stratum")
	d.note(err)
	drawn := map[queue.Source][]stats.DrawnName{}
	var id queue.Source
	var name stats.DrawnName
	var thousandths int64
	server := &name.Server
	d.note(d.Each([]any{number(&id), &name.Lot, number(&thousandths), text(&server.Status), text(&server.Software), text(&server.Suspicion), stamp{&server.DescribedAt}},
		func() error {
			name.Chance = float64(thousandths) / 1000
			drawn[id] = append(drawn[id], name)
			return nil
		}, `SELECT stratum, lot, chance, status, software, suspicion, described_at
			FROM names n LEFT JOIN servers s ON s.host = n.host WHERE draw IS NOT NULL`))
	for i, stratum := range strata {
		cutOff := int64(math.MaxInt64)
		d.note(unlessMissing(d.Row("SELECT lot FROM names WHERE stratum = $1 AND draw IS NULL AND absences = 0 ORDER BY lot LIMIT 1 OFFSET $2",
			int64(stratum.ID), stats.SkipsAllowed(len(drawn[stratum.ID]))).Scan(&cutOff)))
		strata[i] = stratum.WithSample(drawn[stratum.ID], cutOff, now)
	}
	d.note(d.Row("SELECT count(*) FROM hosts WHERE lane IN ('seed', 'lead') AND last_visit IS NULL").Scan(&unsampled))
	return strata, unsampled, failed("read the survey", d.err)
}

// SaveSurvey stores a survey in place of any earlier one of its day.
func (s *Store) SaveSurvey(ctx context.Context, survey stats.Survey) error {
	return s.write(ctx, "save the survey", func(t tx) error {
		if t.notInFuture(stargazer.DayOf(survey.At)) != stargazer.DayOf(survey.At) {
			survey.At = t.now
		}
		return t.saveSurvey(survey)
	})
}

func (t tx) saveSurvey(survey stats.Survey) error {
	if err := t.Exec("DELETE FROM surveys WHERE made_at >= $1", stargazer.DayOf(survey.At).Start().UnixMilli()); err != nil {
		return err
	}
	return t.Exec("INSERT INTO surveys (made_at, survey) VALUES ($1, $2)", survey.At.UnixMilli(), asJSON(&survey))
}

// Survey returns the last survey that was stored up to a time, or a blank one.
func (s *Store) Survey(ctx context.Context, at time.Time) (survey stats.Survey, err error) {
	err = s.read(ctx).Row("SELECT survey FROM surveys WHERE made_at <= $1 ORDER BY made_at DESC LIMIT 1", at.UnixMilli()).Scan(asJSON(&survey))
	return survey, failed("read the survey", unlessMissing(err))
}

// ReadAtRandom returns the servers that the tail's rotation described in the recent window before a time.
func (s *Store) ReadAtRandom(ctx context.Context, at time.Time) ([]stargazer.Host, error) {
	hosts, err := list(s.read(ctx), whole[stargazer.Host], "SELECT host FROM visits WHERE ended_at > $1 AND ended_at <= $2 AND in_rotation AND outcome = 'described'",
		at.Add(-stats.RecentWindow(s.schedule)).UnixMilli(), at.UnixMilli())
	return hosts, failed("read the recent readings", err)
}

// EarlierReadings returns the software and version of listed servers at a past time. A server that
// was found later has its first. They are not masked, so use them only for their releases.
func (s *Store) EarlierReadings(ctx context.Context, hosts []stargazer.Host, at time.Time) ([]stargazer.Server, error) {
	db := s.read(ctx)
	all, err := list(db, func(s *stargazer.Server) []any { return []any{&s.Host, text(&s.Software), text(&s.Version)} },
		`SELECT p.host, s.software, s.version FROM (SELECT host FROM servers WHERE host `+db.amongKeys()+`) p CROSS JOIN snapshots s
		WHERE s.host = p.host AND s.observed_at = coalesce((SELECT max(observed_at) FROM snapshots WHERE host = p.host AND observed_at <= $2),
			(SELECT min(observed_at) FROM snapshots WHERE host = p.host))`, keysOf(slices.Values(hosts)), at.UnixMilli())
	return all, failed("read earlier readings", err)
}
