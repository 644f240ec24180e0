package visit

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"example.org/stargazer/stargazer"
)

// fetch reads one document, through its redirects. Every request of a visit
// starts here, so here each is checked against robots.txt and noted as a step.
func (v *visit) fetch(ctx context.Context, target *url.URL, doc document, read func(io.Reader) error) answer {
	for redirects := 0; ; redirects++ {
		path := target.RequestURI()
		if v.hasStep(path) {
			return v.endFetch(answer{url: target}, errLoop)
		}
		if !v.robots.Allows(path) {
			v.addStep(path, doc, 0)
			return v.endFetch(answer{url: target}, errBarred)
		}
		if !v.waitCrawlDelay(ctx) {
			return answer{url: target, failure: errInterrupted}
		}
		got := v.ask(ctx, target, doc, read)
		v.addStep(path, doc, got.status)
		wait := retryAfter(got, v.config.Clock.Now())
		v.report.RetryAfter = max(v.report.RetryAfter, wait)
		switch {
		case got.failure != "" && ctx.Err() != nil:
			return v.endFetch(got, errInterrupted)
		case got.failure != "":
			return v.endFetch(got, got.failure)
		case wait > 0 && got.status >= http.StatusInternalServerError:
			return v.endFetch(got, errComeBackLater)
		case got.status/100 != 3:
			return v.endFetch(got, statusFailure(got.status))
		}
		var refusal failure
		if target, refusal = v.follow(target, got.header.Get("Location"), doc); refusal != "" {
			return v.endFetch(got, refusal)
		}
		if redirects == stargazer.MaxRedirects {
			return v.endFetch(got, errRedirects)
		}
	}
}

// addStep notes a path in the report. Its status is 0 if the path was not asked for, or gave no answer.
func (v *visit) addStep(path string, doc document, status int) {
	v.paths = append(v.paths, path)
	v.report.Steps = append(v.report.Steps, stargazer.Step{Path: doc.shown(path), Status: status})
}

func (v *visit) hasStep(path string) bool { return slices.Contains(v.paths, path) }

// retryAfter returns how long a refusal asks us to stay away. A date is measured
// by the server's own clock, if it gives its time.
func retryAfter(got answer, now time.Time) time.Duration {
	if got.status < http.StatusBadRequest {
		return 0
	}
	value := got.header.Get("Retry-After")
	if theirs, err := http.ParseTime(got.header.Get("Date")); err == nil {
		now = theirs
	}
	if until, err := http.ParseTime(value); err == nil {
		return min(max(until.Sub(now), 0), stargazer.MaxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // 0 for no number, the largest for a huge one
	return min(time.Duration(seconds)*time.Second, stargazer.MaxRetryAfter)
}

// endFetch ends a fetch, and explains any failure on the latest step.
func (v *visit) endFetch(got answer, why failure) answer {
	if last := &v.report.Steps[len(v.report.Steps)-1]; last.Note == "" {
		last.Note = string(why)
	}
	got.failure = why
	return got
}

// waitCrawlDelay waits out Crawl-delay, and reports whether the visit is still wanted.
func (v *visit) waitCrawlDelay(ctx context.Context) bool {
	if v.robots.CrawlDelay > 0 && v.config.Clock.Sleep(ctx, v.robots.CrawlDelay) != nil {
		return false
	}
	return ctx.Err() == nil && (v.plan.Wanted == nil || v.plan.Wanted(ctx))
}

func statusFailure(status int) failure {
	switch {
	case status/100 == 2:
		return ""
	case status == http.StatusTooManyRequests:
		return errSlowDown
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return errDenied
	case status/100 == 4:
		return errMissing
	}
	return errServer
}
