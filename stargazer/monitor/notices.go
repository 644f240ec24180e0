package monitor

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/store"
)

// Notifier raises notices, and posts them to the admin's webhook.
type Notifier struct {
	Store    *store.Store
	Clock    stargazer.Clock
	Log      *slog.Logger
	Webhook  string // or empty
	Counting bool   // the tap or events are on
	Tapping  bool   // the tap is on

	started time.Duration // by the steady clock
}

// Run looks and posts once in each pace, until the context ends. The two run
// apart, so that a webhook that hangs holds up nothing else.
func (n *Notifier) Run(ctx context.Context) {
	n.started = n.Store.Clock().Steady()
	var posting sync.WaitGroup
	defer posting.Wait()
	if n.Webhook != "" {
		posting.Go(func() { n.repeat(ctx, "notices could not be posted to --notify-url", n.Post) })
	}
	n.repeat(ctx, "notices could not be raised", n.Look)
}

// repeat logs only the first of a run of errors.
func (n *Notifier) repeat(ctx context.Context, complaint string, work func(context.Context) error) {
	for failing := false; ; {
		err := work(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			n.Log.Warn(complaint, "error", err)
		}
		if failing = err != nil; n.Clock.Sleep(ctx, max(n.Store.Schedule().Pace, time.Second)) != nil {
			return
		}
	}
}

// Look raises the notices that are due, and ends those whose cause is over.
func (n *Notifier) Look(ctx context.Context) error {
	crawl, err := n.Store.CrawlState(ctx)
	if err != nil {
		return err
	}
	partners, err := n.Store.Partners(ctx)
	if err != nil {
		return err
	}
	return n.Store.UpdateNotices(ctx, notice.State{
		Partners: partners, Crawl: crawl, Schedule: n.Store.Schedule(), Counting: n.Counting, Tapping: n.Tapping,
		Running: n.Store.Clock().Steady() - n.started,
	}.Findings)
}
