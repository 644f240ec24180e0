package geo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// DefaultBaseURL is where DB-IP publishes its Lite files.
const DefaultBaseURL = "https://download.db-ip.com/free"

// FirstWait is the longest that Updater.Wait takes. It allows for the city file
// over a slow line, or for five tries at a mirror that is down.
const FirstWait = 10 * time.Minute

// Updater keeps a Locator on DB-IP's newest monthly files. Dir and Locator are
// required. Run one update at a time.
type Updater struct {
	Dir       string // created if need be
	BaseURL   string // DefaultBaseURL, or a mirror with the same file names
	Locator   *Locator
	Now       func() time.Time // time.Now by default
	Log       *slog.Logger     // slog.Default by default
	UserAgent string

	bounds    *bounds // nil outside tests
	makeReady sync.Once
	ready     chan struct{} // closed when Wait may return; made by readiness
}

type bounds struct {
	interval time.Duration // between checks
	retry    time.Duration // after a first failure
	wait     time.Duration // the longest that Wait takes
	timeout  time.Duration // for one download
	silence  time.Duration // for the next byte of a download
	bytes    int64         // of one file, unpacked
}

// The largest file, of cities, unpacks to about 125 MB.
var usualBounds = bounds{
	interval: 24 * time.Hour, retry: 30 * time.Second, wait: FirstWait,
	timeout: 30 * time.Minute, silence: time.Minute, bytes: 512 << 20,
}

// pause is the time until the next update. It doubles with each failure in a row.
func (b bounds) pause(failures int) time.Duration {
	if failures == 0 {
		return b.interval
	}
	return min(b.retry<<min(failures-1, 20), b.interval) // 20 keeps the shift from overflowing
}

// errFetch marks a download that failed, as opposed to a file that is not on offer.
var errFetch = errors.New("fetch")

func (u *Updater) limit() *bounds { return cmp.Or(u.bounds, &usualBounds) }

func (u *Updater) log() *slog.Logger { return cmp.Or(u.Log, slog.Default()) }

// Run updates now and then daily, until the context ends. It logs a failure and
// tries again soon. Call it once.
func (u *Updater) Run(ctx context.Context) {
	endWait := sync.OnceFunc(func() { close(u.readiness()) })
	for failures := 0; ; {
		err := u.Update(ctx)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			failures = 0
		} else {
			failures++
			u.log().Warn("geo update failed", "error", err, "next_try_in", u.limit().pause(failures))
		}
		if u.Locator.Loaded() && !errors.Is(err, errFetch) {
			endWait()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(u.limit().pause(failures)):
		}
	}
}

// Wait returns once Run has fetched all the files that the mirror offers, and at
// least one. It gives up after FirstWait, or when the context ends.
func (u *Updater) Wait(ctx context.Context) error {
	select {
	case <-u.readiness():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(u.limit().wait):
		return fmt.Errorf("the geo files have not all arrived after %s", u.limit().wait)
	}
}

func (u *Updater) readiness() chan struct{} {
	u.makeReady.Do(func() { u.ready = make(chan struct{}) })
	return u.ready
}

// Update fetches this month's city and ASN files, unless Dir has them. It falls
// back to last month's, and to a country file if the mirror has no city file.
// A file that fails in any way leaves the earlier one in use.
func (u *Updater) Update(ctx context.Context) (err error) {
	now := time.Now
	if u.Now != nil {
		now = u.Now
	}
	today := now().UTC()
	months := []string{today.Format("2006-01"), today.AddDate(0, 0, -today.Day()).Format("2006-01")}
	for _, s := range allSeries {
		held, f := s.open(u.Dir) // a replica may have fetched a newer file
		if f != nil {
			err = errors.Join(err, u.use(s, f))
		}
		if held.month < months[0] {
			err = errors.Join(err, u.renew(ctx, s, held, months))
		}
	}
	return err
}

// renew installs the best edition on offer, unless that is the one held.
func (u *Updater) renew(ctx context.Context, s series, held edition, months []string) (failures error) {
	for _, kind := range s {
		for _, month := range months {
			e := edition{kind, month}
			if e == held {
				return failures
			}
			err := u.install(ctx, s, e)
			if err == nil {
				return failures
			}
			if !errors.Is(err, errNotPublished) {
				failures = errors.Join(failures, fmt.Errorf("%w %s: %w", errFetch, e.remoteName(), err))
			}
		}
		if failures != nil { // a temporary fault is no reason to settle for the country file
			return failures
		}
	}
	return fmt.Errorf("the mirror has no %s file for %s", strings.Join(s, " or "), strings.Join(months, " or "))
}

func (u *Updater) install(ctx context.Context, s series, e edition) error {
	if err := u.download(ctx, e); err != nil {
		return err
	}
	f, err := openFile(e.path(u.Dir))
	if err != nil {
		return err
	}
	u.log().Info("geo file updated", "file", e.remoteName())
	err = u.use(s, f)
	for _, old := range s.editions(u.Dir) {
		if old != e {
			err = errors.Join(err, os.Remove(old.path(u.Dir)))
		}
	}
	return err
}

// use puts the file in the place of the one that was downloaded for its series before.
func (u *Updater) use(s series, f *file) error {
	return u.Locator.swap(f, func(path string) bool {
		_, ours := s.parse(filepath.Base(path))
		return ours && filepath.Dir(path) == filepath.Clean(u.Dir)
	})
}
