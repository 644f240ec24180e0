package demo

import (
	"context"
	"errors"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/traffic"
)

const (
	historyDays  = 182
	exchangeDays = 30
	// So many days ago, nothing was counting for the first outageHours.
	outageDaysAgo, outageHours = 9, 10
	// The seeds are visited weekly, and the rest every tailDays, as a real crawl visits small servers.
	tailDays = 7 * queue.TailRest
	// One server in so many is left for the real crawler to discover.
	undiscoveredOneIn = 8
	// So many more are left that the crawl goes on finding them for half an hour, and has something to estimate.
	longTail   = 1500
	sampleSize = 2 * stats.LeastSample
)

// known returns the servers that the simulated history has visited.
func (w *World) known() (hosts []stargazer.Host) {
	for i, host := range w.fediverse.Hosts() {
		if (i+1)%undiscoveredOneIn != 0 {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// recordHistory fills the database up to the present, on a simulated clock.
func (w *World) recordHistory(ctx context.Context, present time.Time) (err error) {
	today := stargazer.DayOf(present)
	clock := lab.NewClock(today.Plus(-historyDays).Start())
	db, err := w.openStore(ctx, clock)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	counter, err := w.newCounter(db, clock)
	if err != nil {
		return err
	}
	count := func(from, to time.Time) error {
		if err := counter.Flush(ctx); err != nil { // it closes the day before
			return err
		}
		day := stargazer.DayOf(from)
		if _, err := db.AddExchange(ctx, traffic.Tally{Day: day, Minutes: traffic.MinutesOf(day, from, to)}); err != nil {
			return err
		}
		return counter.Count(ctx, 0, w.traffic.between(from, to))
	}
	hosts, seeds := w.known(), w.Seeds()
	for ago := historyDays; ago > 0; ago-- {
		day := today.Plus(-ago)
		clock.Set(day.Start())
		for i, host := range hosts {
			if phase := ago + i; phase%tailDays == 0 || i < len(seeds) && phase%7 == 0 {
				clock.Advance(stargazer.Promised.Pace)
				if err := w.recordVisit(ctx, db, db.Claim, host, clock.Now()); err != nil {
					return err
				}
			}
		}
		if ago == 1 {
			if err := w.recordSurvey(ctx, db, clock); err != nil {
				return err
			}
		}
		if ago <= exchangeDays {
			from := day.Start()
			if ago == outageDaysAgo {
				from = from.Add(outageHours * time.Hour)
			}
			if err := count(from, day.Plus(1).Start()); err != nil {
				return err
			}
		}
	}
	clock.Set(present)
	return count(today.Start(), present)
}

// recordSurvey reads a seed's peer list, and draws the first sample from it as the crawler would.
func (w *World) recordSurvey(ctx context.Context, db *store.Store, clock *lab.Clock) error {
	seed := w.Seeds()[0]
	if err := db.TakeIn(ctx, seed, w.fediverse.Report(seed, clock.Now(), stargazer.Memory{}).Peers); err != nil {
		return err
	}
	drawn, err := db.Undrawn(ctx, queue.SourceOf(seed), sampleSize)
	for _, host := range drawn {
		clock.Advance(stargazer.Promised.Pace)
		switch _, exists := w.fediverse.Site(host, clock.Now()); {
		case err != nil:
		case exists:
			err = w.recordVisit(ctx, db, db.ClaimDrawn, host, clock.Now())
		default:
			err = db.DrawnUnvisited(ctx, host, queue.DrawAbsent)
		}
	}
	if err != nil {
		return err
	}
	strata, _, err := db.Strata(ctx, clock.Now())
	return errors.Join(err, db.SaveSurvey(ctx, stats.SurveyOf(strata, clock.Now())))
}

func (w *World) recordVisit(ctx context.Context, db *store.Store, take func(context.Context, stargazer.Host) (store.Claim, error),
	host stargazer.Host, now time.Time,
) error {
	if _, exists := w.fediverse.Site(host, now); !exists {
		return db.SaveAbsence(ctx, host, stargazer.ErrNoSuchName.Error())
	}
	claim, err := take(ctx, host)
	if err != nil {
		return err
	}
	return db.SaveVisit(ctx, claim, w.fediverse.Report(host, now, claim.Memory))
}
