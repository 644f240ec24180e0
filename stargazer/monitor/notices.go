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
	Store   *store.Store
	Clock   stargazer.Clock
	Log     *slog.Logger
	Webhook string // or empty

	inbox notice.InboxMark
}

// Run looks and posts once in each pace, until the context ends. The two run
// apart, so that a webhook that hangs holds up nothing else.
func (n *Notifier) Run(ctx context.Context) {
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
	schedule := n.Store.Schedule()
	crawl, err := n.Store.CrawlState(ctx)
	if err != nil {
		return err
	}
	partners, err := n.Store.Partners(ctx, true)
	if err != nil {
		return err
	}
	return n.Store.UpdateNotices(ctx, func(standing []notice.Notice) []notice.Finding {
		var inbox notice.Finding
		inbox, n.inbox = notice.OfInbox(partners, schedule, n.inbox)
		return append(notice.OfPartners(partners, schedule, standing), inbox, notice.OfCrawl(crawl, schedule), notice.OfClock(crawl.Clock, crawl.Now))
	})
}
