package exchange

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

// logReports is the sending half of a LogReader.
type logReports struct {
	*LogReader
	started time.Duration

	batch   []waitingEvent // It is sent again under the same key, until it is taken or too old.
	key     string
	greeted bool
	failure string // of the last report

	toldProgram, toldPuzzle bool
	toldDropped             int64
}

// send makes one report. The first is made even if it is empty, so that a wrong address or token shows at once.
func (r *logReports) send(ctx context.Context) {
	if len(r.batch) > 0 && r.Clock.Steady()-r.batch[0].readAt > longestDelay {
		r.dropped.Add(int64(len(r.batch)))
		r.batch = nil
	}
	if len(r.batch) == 0 {
		r.key = rand.Text()
		for len(r.waiting) > 0 && len(r.batch) < mostAtOnce {
			if event := <-r.waiting; r.Clock.Steady()-event.readAt > longestDelay {
				r.dropped.Add(1)
			} else {
				r.batch = append(r.batch, event)
			}
		}
	}
	if len(r.batch) == 0 && r.greeted {
		return
	}
	switch failure := r.post(ctx); {
	case failure == "":
		if !r.greeted || r.failure != "" {
			r.Log.Info("Stargazer takes our reports")
		}
		r.batch, r.failure, r.greeted = nil, "", true
	case failure != r.failure && ctx.Err() == nil:
		r.Log.Warn("deliveries wait, since Stargazer does not take our reports", "cause", failure, "for_at_most", longestDelay)
		r.failure = failure
	}
}

var reportClient = &http.Client{
	Timeout: 20 * time.Second, Transport: &http.Transport{}, // with no proxy
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// unnamed is a host that /events counts under Others.
const unnamed = "unnamed.invalid"

func (r *logReports) post(ctx context.Context) (failure string) {
	var body bytes.Buffer
	for _, event := range r.batch { // A Host needs no escaping.
		fmt.Fprintf(&body, `{"direction":"out","host":"%s","status":%d,"age_ms":%d}`+"\n",
			cmp.Or(event.host, unnamed), event.status, min(r.Clock.Steady()-event.readAt, longestDelay).Milliseconds())
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, &body)
	var answer *http.Response
	if err == nil {
		request.Header = http.Header{"Authorization": {"Bearer " + r.Token}, "Idempotency-Key": {r.key}}
		answer, err = reportClient.Do(request)
	}
	if err != nil {
		return "it cannot be reached; is it running, and is --to its --admin-listen?"
	}
	defer answer.Body.Close()
	var taken reply
	switch err := json.NewDecoder(io.LimitReader(answer.Body, 4096)).Decode(&taken); {
	case answer.StatusCode == http.StatusUnauthorized:
		return "STARGAZER_EVENTS_TOKEN is not the same as the service's"
	case err != nil || answer.StatusCode == http.StatusNotFound:
		return "--to must be the private side, and the service needs STARGAZER_EVENTS_TOKEN too"
	case answer.StatusCode != http.StatusOK:
		return fmt.Sprint("it answers ", answer.StatusCode)
	}
	return ""
}

// tell says once what was recognised, or that nothing was, and says when deliveries were dropped.
func (r *logReports) tell() {
	if program := r.program.Load(); program != nil && !r.toldProgram {
		r.toldProgram = true
		r.Log.Info("the log holds deliveries", "of", program)
	}
	if err := r.puzzle(); err != nil && !r.toldPuzzle && (r.lines.Load() >= puzzlingLines || r.Clock.Steady()-r.started >= puzzlingTime) {
		r.toldPuzzle = true
		r.Log.Warn("nothing is recognised so far, which is right only if the server has sent nothing: "+err.Error(), "lines", r.lines.Load())
	}
	if dropped := r.dropped.Load(); dropped > r.toldDropped && (r.toldDropped == 0 || r.failure == "") {
		r.toldDropped = dropped
		r.Log.Warn("deliveries were dropped, since too many waited or they waited too long", "in_all", dropped)
	}
}

// finish reports what is left, unless that takes too long.
func (r *logReports) finish(ctx context.Context, within time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	for end := r.Clock.Steady() + within; len(r.batch)+len(r.waiting) > 0 && r.Clock.Steady() < end && ctx.Err() == nil; {
		if r.send(ctx); r.failure != "" {
			_ = r.Clock.Sleep(ctx, reportEvery)
		}
	}
	r.tell()
	if lost := r.dropped.Load() + int64(len(r.batch)+len(r.waiting)); lost > 0 {
		return fmt.Errorf("%d deliveries were not reported", lost)
	}
	return nil
}
