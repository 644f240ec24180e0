package visit

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"

	"example.org/stargazer/stargazer"
)

// fetch reads one document, through its redirects. Every request of a visit
// starts here, so here each is checked against robots.txt and noted as a step.
func (v *visit) fetch(ctx context.Context, target *url.URL, doc document, read func(io.Reader) error) answer {
	for redirects := 0; ; redirects++ {
		path := target.RequestURI()
		if v.noted(path) {
			return v.conclude(answer{url: target}, errCircle)
		}
		if !v.robots.Allows(path) {
			v.report.Steps = append(v.report.Steps, stargazer.Step{Path: path})
			return v.conclude(answer{url: target}, errBarred)
		}
		if !v.waitTurn(ctx) {
			return answer{url: target, trouble: errInterrupted}
		}
		got := v.request(ctx, target, doc, read)
		v.report.Steps = append(v.report.Steps, stargazer.Step{Path: path, Status: got.status})
		switch {
		case got.trouble != "" && ctx.Err() != nil:
			return v.conclude(got, errInterrupted)
		case got.trouble != "":
			return v.conclude(got, got.trouble)
		case got.status/100 != 3:
			return v.conclude(got, statusTrouble(got.status))
		}
		var refusal trouble
		if target, refusal = v.follow(target, got.header.Get("Location"), doc); refusal != "" {
			return v.conclude(got, refusal)
		}
		if redirects == stargazer.MaxRedirects {
			return v.conclude(got, errRedirects)
		}
	}
}

// fetchParsed is fetch for a document that is parsed whole.
func (v *visit) fetchParsed(ctx context.Context, target *url.URL, doc document, parse func([]byte) error) answer {
	return v.fetch(ctx, target, doc, func(body io.Reader) error {
		data, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		return parse(data)
	})
}

func (v *visit) noted(path string) bool {
	return slices.ContainsFunc(v.report.Steps, func(step stargazer.Step) bool { return step.Path == path })
}

// conclude ends a fetch, and explains any trouble on the latest step.
func (v *visit) conclude(got answer, why trouble) answer {
	if last := &v.report.Steps[len(v.report.Steps)-1]; last.Note == "" {
		last.Note = string(why)
	}
	got.trouble = why
	return got
}

// waitTurn waits out Crawl-delay, and reports whether the visit is still wanted.
func (v *visit) waitTurn(ctx context.Context) bool {
	if v.robots.CrawlDelay > 0 && v.config.Clock.Sleep(ctx, v.robots.CrawlDelay) != nil {
		return false
	}
	return ctx.Err() == nil && (v.plan.Wanted == nil || v.plan.Wanted(ctx))
}

func statusTrouble(status int) trouble {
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
