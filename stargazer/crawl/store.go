package crawl

import (
	"context"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// Store is what the crawler uses of *store.Store, which documents each method.
type Store interface {
	// The pace.
	Schedule() stargazer.Schedule
	AdoptSchedule(context.Context) error
	CrawlState(context.Context) (stargazer.CrawlState, error)
	SetStalled(context.Context, bool) error
	TakeTurn(context.Context) error
	Admits(context.Context, stargazer.Host, time.Time) error
	Claim(context.Context, stargazer.Host) (store.Claim, error)

	// The hosts in lanes.
	Seed(context.Context, []stargazer.Host) error
	Reach(context.Context) (store.Reach, error)
	LatelyReached(ctx context.Context, limit int) ([]stargazer.Host, error)
	Due(ctx context.Context, lane stargazer.Lane, now time.Time, listedOnly bool, limit int) ([]stargazer.Host, error)
	Outgrown(context.Context, stargazer.Host) (bool, error)
	Postpone(context.Context, stargazer.Host, time.Time) error
	StepBack(context.Context, stargazer.Host) error

	// The names that were never visited.
	TakeIn(ctx context.Context, from stargazer.Host, peers []stargazer.Host) error
	SourceAfter(context.Context, stargazer.Source) (stargazer.Source, error)
	Names(ctx context.Context, source stargazer.Source, after stargazer.Host, now time.Time, limit int) ([]stargazer.Evidence, stargazer.Host, error)
	Waiting(context.Context, stargazer.Host, time.Time) (bool, error)
	Hints(context.Context) ([]byte, error)
	SaveHints(context.Context, []byte) error

	// A visit and its outcome.
	Arrived(context.Context, store.Claim) error
	Wanted(context.Context, store.Claim) (bool, error)
	Record(context.Context, store.Claim, stargazer.Report) error
	RecordAbsent(ctx context.Context, host stargazer.Host, reason string) error
	Scrub(context.Context) error
}
