package store

import (
	"cmp"
	"context"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
)

const noticeColumns = "raised_at, kind, host, words, lasts, posted"

func noticeFields(n *notice.Notice) []any {
	return []any{stamp{&n.RaisedAt}, &n.Kind, &n.Host, &n.Words, &n.Lasts, &n.Posted}
}

func (c conn) notices(condition string, args ...any) ([]notice.Notice, error) {
	return list(c, noticeFields, "SELECT "+noticeColumns+" FROM notices WHERE "+condition, args...)
}

// Notices returns the latest notices, newest first. It is for the private side.
func (s *Store) Notices(ctx context.Context, limit int) ([]notice.Notice, error) {
	notices, err := s.read(ctx).notices("TRUE ORDER BY raised_at DESC, kind, host LIMIT $1", limit)
	return notices, failed("read the notices", err)
}

// UpdateNotices raises and ends notices by what find makes of the standing ones.
// It writes only if something changes, and then looks again at what other processes did.
func (s *Store) UpdateNotices(ctx context.Context, find func(standing []notice.Notice) []notice.Finding) error {
	const condition = "lasts OR raised_at > $1"
	now, err := s.Now(ctx)
	if err != nil {
		return err
	}
	quietSince := now.Add(-notice.QuietFor).UnixMilli()
	standing, err := s.read(ctx).notices(condition, quietSince)
	if err != nil {
		return failed("read the notices", err)
	}
	findings := find(standing)
	if raised, ended := notice.After(standing, findings, now); len(raised)+len(ended) == 0 {
		return nil
	}
	return s.write(ctx, "update the notices", func(t tx) error {
		standing, err := t.notices(condition, quietSince)
		if err != nil {
			return err
		}
		raised, ended := notice.After(standing, findings, t.now)
		if err := t.markNotices(ended, "lasts = FALSE"); err != nil {
			return err
		}
		return t.raise(raised...)
	})
}

func (t tx) raise(notices ...notice.Notice) error {
	hosts := make([]stargazer.Host, len(notices))
	for i, notice := range notices {
		hosts[i] = notice.Host
	}
	erased, err := t.erasedAmong(hosts) // The findings may be older than an erasure.
	if err != nil {
		return err
	}
	var values []any
	for i := range notices {
		if !erased[notices[i].Host] {
			values = append(values, noticeFields(&notices[i])...)
		}
	}
	return t.InsertAll("notices", noticeColumns, values, " ON CONFLICT DO NOTHING")
}

func (t tx) markNotices(notices []notice.Notice, change string) error {
	for _, n := range notices {
		if err := t.Exec("UPDATE notices SET "+change+" WHERE raised_at = $1 AND kind = $2 AND host = $3", n.RaisedAt.UnixMilli(), n.Kind, n.Host); err != nil {
			return err
		}
	}
	return nil
}

// noticeMove raises a notice if a reading moves a total by much. In a crawl's first weeks, and among partners alone, many readings do.
func (t tx) noticeMove(before, after stargazer.Server) error {
	move, large := notice.MoveOf(before, after, t.now)
	if !large {
		return nil
	}
	if established, err := t.pastFirstWeeks(); !established {
		return err
	}
	sums, err := t.growthSums()
	before.Host = after.Host
	if notice, news := notice.OfMove(before, move, sums, t.now); news && err == nil {
		return t.raise(notice)
	}
	return err
}

// TakeNotices returns the fresh notices that nobody has posted, and marks them
// as posted, so that no other process does.
func (s *Store) TakeNotices(ctx context.Context) (notices []notice.Notice, err error) {
	const condition = "NOT posted AND raised_at > $1 ORDER BY raised_at, kind, host"
	now, err := s.Now(ctx)
	since := now.Add(-notice.FreshFor).UnixMilli()
	if err == nil {
		notices, err = s.read(ctx).notices(condition, since)
	}
	if err != nil || len(notices) == 0 {
		return nil, failed("read the notices", err)
	}
	err = s.write(ctx, "take the notices", func(t tx) error {
		if notices, err = t.notices(condition, since); err != nil {
			return err
		}
		return t.markNotices(notices, "posted = TRUE")
	})
	return notices, err
}

// NotePosting records how a message to the webhook fared. The notices that are given are posted again.
func (s *Store) NotePosting(ctx context.Context, failure string, again []notice.Notice) error {
	return s.write(ctx, "record the webhook's answer", func(t tx) error {
		webhook, err := t.webhook()
		if err == nil {
			err = t.Exec("UPDATE state SET webhook = $1", asJSON(new(webhook.After(failure, t.now))))
		}
		return cmp.Or(err, t.markNotices(again, "posted = FALSE"))
	})
}

// Webhook returns how the webhook has taken messages.
func (s *Store) Webhook(ctx context.Context) (notice.Webhook, error) {
	webhook, err := s.read(ctx).webhook()
	return webhook, failed("read the state of the webhook", err)
}

func (c conn) webhook() (webhook notice.Webhook, err error) {
	err = c.Row("SELECT webhook FROM state").Scan(asJSON(&webhook))
	return webhook, err
}
