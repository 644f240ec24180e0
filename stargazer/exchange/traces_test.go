package exchange_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

const oneAccepted = "a.test [other:1] [] 100ms"

// tracedJob lists its spans as they end.
type tracedJob struct {
	spans []traced
	want  string
}

func mastodonJobs(d dialect) map[string]tracedJob {
	const t = trace(1)
	post := func(host string, port int, path string) traced { return d.request(t, 2, "POST", host, port, path, 202) }
	queued := t.delivery()
	queued.Name, queued.Kind = "ActivityPub::DeliveryWorker publish", otlp.Span_SPAN_KIND_PRODUCER
	backwards := d.last(t, 202)
	backwards.StartTimeUnixNano = backwards.EndTimeUnixNano + 1
	asText := d.last(t, 202)
	asText.Attributes = append(slices.DeleteFunc(asText.Attributes, func(a *common.KeyValue) bool { return strings.HasSuffix(a.Key, "status_code") }), attributes(d[0].status, "202")...)
	withEvent := d.last(t, 202)
	withEvent.Events = []*otlp.Span_Event{{Name: "dns", Attributes: attributes(d[0].host, "resolver.test")}}
	return map[string]tracedJob{
		"a status as text":              {[]traced{asText, t.delivery()}, oneAccepted},
		"an event with another host":    {[]traced{withEvent, t.delivery()}, oneAccepted},
		"an accepted delivery":          {[]traced{d.last(t, 202), t.delivery()}, oneAccepted},
		"a low priority delivery":       {[]traced{d.last(t, 202), t.job("ActivityPub::LowPriorityDeliveryWorker")}, oneAccepted},
		"a migrated follow":             {[]traced{d.last(t, 202), t.job("ActivityPub::MigratedFollowDeliveryWorker")}, oneAccepted},
		"an inbox in the query":         {[]traced{post("A.test", 443, "/"), t.delivery()}, oneAccepted},
		"a redirect":                    {[]traced{d.first(t, 308), d.last(t, 202), t.delivery()}, oneAccepted},
		"a second signature":            {[]traced{d.first(t, 401), d.last(t, 202), t.delivery()}, oneAccepted},
		"a stale connection":            {[]traced{d.first(t, 0).failing("HTTP::ResponseHeaderError", canary), d.last(t, 202), t.delivery()}, oneAccepted},
		"both signatures refused":       {[]traced{d.first(t, 401), d.last(t, 401), t.delivery()}, "a.test [other:1] [refused:1] 100ms"},
		"gone, in a job that ends well": {[]traced{d.last(t, 410), t.delivery()}, "a.test [other:1] [gone:1] 100ms"},
		"a timeout":                     {[]traced{d.last(t, 0), t.delivery().failing("HTTP::TimeoutError", canary)}, "a.test [other:1] [no_answer:1] 100ms"},
		"a clock set back":              {[]traced{backwards, t.delivery()}, "a.test [other:1] [] 0ms"},
		"an error report is no outcome": {[]traced{d.last(t, 202), d.request(t, 3, "POST", "b.test", 443, "/", 500).in("OpenTelemetry::Instrumentation::Net::HTTP"), t.delivery()}, oneAccepted},
		"another port":                  {[]traced{post("a.test", 8443, inbox), t.delivery()}, "others 1"},
		"a host that is no name":        {[]traced{post(canary+"@a.test", 443, inbox), t.delivery()}, "others 1"},
		"an unavailable domain":         {[]traced{t.delivery()}, ""},
		"an open circuit breaker":       {[]traced{t.delivery().failing("Stoplight::Error::RedLight", "https://a.test"+inbox)}, ""},
		"a web push to an inbox":        {[]traced{d.last(t, 201), t.push()}, ""},
		"a webhook":                     {[]traced{d.last(t, 200), t.job("Webhooks::DeliveryWorker")}, ""},
		"a fetch":                       {[]traced{d.request(t, 2, "GET", "a.test", 443, inbox, 200), t.delivery()}, ""},
		"a job that is only queued":     {[]traced{post("a.test", 443, "/"), queued}, ""},
		"a lost parent":                 {[]traced{d.first(t, 401), d.last(t, 202)}, ""},
	}
}

func fedifyJobs() map[string]tracedJob {
	const t, accepted = trace(1), "a.test [Follow:1] [] 402ms"
	fetch := func(status int) traced {
		return stableNames.last(t, status).in("@opentelemetry/instrumentation-undici")
	}
	refusal := "Error: Failed to send activity https://our.test/1 to https://a.test" + inbox + " (403 Forbidden):\n" + canary
	withEvent := t.fedifySend()
	withEvent.Events = []*otlp.Span_Event{{Name: "activitypub.activity.sent", Attributes: attributes("activitypub.inbox.url", "https://a.test"+inbox)}}
	return map[string]tracedJob{
		"accepted":                {[]traced{t.fedifySign(inbox), t.fedifySend()}, accepted},
		"a long address":          {[]traced{t.fedifySign(strings.Repeat(inbox, 500)), t.fedifySend()}, accepted},
		"with its fetch traced":   {[]traced{t.fedifySign(inbox), fetch(202), t.fedifySend()}, accepted},
		"with the event of 2.3":   {[]traced{t.fedifySign(inbox), fetch(202), withEvent}, accepted},
		"refused":                 {[]traced{t.fedifySign(inbox), t.fedifySend().failing("", refusal)}, "a.test [Follow:1] [refused:1] 402ms"},
		"refused in other words":  {[]traced{fetch(429), t.fedifySend().failing("", canary)}, "a.test [Follow:1] [rate_limited:1] 402ms"},
		"no answer":               {[]traced{t.fedifySign(inbox), t.fedifySend().failing("", "TypeError: fetch failed")}, "a.test [Follow:1] [no_answer:1] 402ms"},
		"a name that has expired": {[]traced{t.fedifySend().failing("", "FetchError: https://a.test"+inbox+": DNS lookup failed")}, "a.test [Follow:1] [no_answer:1] 402ms"},
		"only signed":             {[]traced{t.fedifySign(inbox)}, ""},
		"never sent":              {[]traced{t.fedifySend().failing("", canary)}, ""},
	}
}

// Each job is cut into two batches at every point, which arrive in either order, and
// then again. Each batch comes to another process, as after a restart or with replicas.
func TestAJobCountsOnceWhereverItsBatchEndsAndLeavesNoSecret(t *testing.T) {
	senders := map[string]map[string]tracedJob{"Fedify": fedifyJobs()}
	for name, d := range dialects {
		senders["Mastodon "+name] = mastodonJobs(d)
	}
	for sender, jobs := range senders {
		for name, job := range jobs {
			t.Run(sender+"/"+name, func(t *testing.T) {
				cuts := len(job.spans)
				if sender == "Mastodon 4.3" || sender == "Mastodon both" { // Their spans differ only in the names of attributes.
					cuts = 1
				}
				for cut := range cuts {
					for _, first := range []int{0, 1}[:min(cut+1, 2)] {
						r := newRig(t, storetest.SQLite.Open(t))
						halves := [][]traced{job.spans[:cut], job.spans[cut:]}
						for i := range 4 {
							r.export(r.replica(r.keys).Traces("secret"), http.StatusOK, halves[(first+i)%2]...)
						}
						if got := r.sent(); got != job.want {
							t.Errorf("cut at %d, half %d first: %q at once, want %q", cut, first, got, job.want)
						}
						if r.outwait(); r.sent() != job.want || r.holds([]byte(canary)) {
							t.Errorf("cut at %d, half %d first: %q, want %q and no canary", cut, first, r.sent(), job.want)
						}
					}
				}
			})
		}
	}
}

func TestSpansThatACollectorSendsAgainInAnotherBatchCountOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r, d := newRig(t, db), stableNames
		to := r.counter.Traces("secret")
		r.export(to, http.StatusOK, d.last(1, 202), trace(1).delivery(), d.last(2, 202))
		r.export(to, http.StatusOK, trace(2).delivery(), d.last(1, 202), trace(1).delivery(), d.last(3, 202), trace(3).delivery())
		r.export(to, http.StatusOK, d.last(2, 202), trace(2).delivery(), d.last(3, 202))
		r.outwait()
		expect.Equal(t, "the deliveries", r.sent(), "a.test [other:3] [] 300ms")
	})
}

func TestAParentThatComesFirstWaitsForItsLastPOST(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	to := r.counter.Traces("secret")
	for _, s := range []traced{trace(1).delivery(), stableNames.first(1, 401), stableNames.last(1, 202)} {
		r.export(to, http.StatusOK, s)
	}
	if got := r.sent(); got != oneAccepted {
		t.Error(got)
	}
}

func TestAPOSTUnderAnyOtherParentIsNoDelivery(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	to := r.counter.Traces("secret")
	page := func(t trace) traced { return t.span(0, "rack", "GET /@"+canary, otlp.Span_SPAN_KIND_SERVER) }
	r.export(to, http.StatusOK, stableNames.last(1, 200), page(1), stableNames.last(2, 200))
	r.export(to, http.StatusOK, page(2))
	if r.outwait(); r.sent() != "" {
		t.Error(r.sent())
	}
}

func TestAFailedStoreARestartAndARepeatLoseAndDoubleNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r, d := newRig(t, db), stableNames
		// Job 1 sends its child first, job 2 its parent, and 3 is whole.
		batches := [][]traced{{d.last(1, 202), trace(2).delivery()}, {trace(1).delivery(), d.last(2, 202), d.last(3, 202), trace(3).delivery()}}
		to := r.counter.Traces("secret")
		r.export(to, http.StatusOK, batches[0]...)
		db.Must(db.Close())
		r.export(to, http.StatusServiceUnavailable, batches[1]...)
		r.Clock.Advance(time.Hour)
		r.export(to, http.StatusServiceUnavailable, batches[1]...)
		db.Reopen()
		r.counter.Store = db.Store
		for again := range 3 {
			if again > 0 {
				r.restart()
				to = r.counter.Traces("secret")
			}
			r.export(to, http.StatusOK, batches[(again+1)%2]...)
			if r.outwait(); r.sent() != "a.test [other:3] [] 300ms" || strings.Contains(r.log.String(), canary) {
				t.Errorf("after %d restarts: %s; %s", again, r.sent(), r.log.String())
			}
		}
	})
}

func TestReplicasCountEachDeliveryOnceHoweverItsSpansAreSpread(t *testing.T) {
	expect.Property(t, func(rt *rapid.T) {
		r := newRig(t, storetest.SQLite.Open(t))
		replicas := []http.Handler{r.counter.Traces("secret"), r.replica(r.keys).Traces("secret")}
		var spans []traced
		const jobs = 5
		for job := range trace(jobs) {
			if rapid.Bool().Draw(rt, "redirected") {
				spans = append(spans, olderNames.first(job, 308))
			}
			spans = append(spans, olderNames.last(job, 202), job.delivery())
		}
		batches := slices.Collect(slices.Chunk(spans, rapid.IntRange(2, 7).Draw(rt, "size")))
		for _, batch := range rapid.Permutation(batches).Draw(rt, "order") {
			for _, to := range rapid.SliceOfN(rapid.IntRange(0, 1), 1, 3).Draw(rt, "tries") {
				r.export(replicas[to], http.StatusOK, batch...)
			}
		}
		if r.outwait(); r.sent() != "a.test [other:5] [] 500ms" {
			rt.Fatal(r.sent())
		}
		r.Must(r.Close())
	})
}

func TestOutcomesAreStoredAsTheDeliveriesEnded(t *testing.T) {
	r, d := newRig(t, storetest.SQLite.Open(t)), stableNames
	to := r.counter.Traces("secret")
	r.export(to, http.StatusOK, d.last(2, 202), d.last(1, 500), trace(6).delivery())
	r.export(to, http.StatusOK, d.last(6, 500), d.last(5, 202), d.last(3, 500), d.last(4, 202),
		trace(5).delivery(), trace(4).delivery(), trace(3).delivery(), trace(2).delivery(), trace(1).delivery())
	want := traffic.Outcomes(0b1_101001)
	partners, err := r.Partners(t.Context())
	if r.Must(err); len(partners.List) != 1 || partners.List[0].Outcomes != want {
		t.Errorf("%+v, want outcomes %d", partners.List, want)
	}
}

func TestADeliveryWhoseLastPOSTIsInDoubtCountsAfterItsWait(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r := newRig(t, db)
		to := r.counter.Traces("secret")
		r.export(to, http.StatusOK, stableNames.first(1, 401))
		r.Clock.Advance(time.Minute)
		r.export(to, http.StatusOK, trace(1).delivery())
		if r.flush(); r.sent() != "" {
			t.Errorf("after a minute: %s", r.sent())
		}
		r.Clock.Advance(time.Minute)
		if r.flush(); r.sent() != "a.test [other:1] [refused:1] 100ms" {
			t.Errorf("after two minutes: %s", r.sent())
		}
	})
}

func TestAWaitingJobDoesNotKeepAnErasedName(t *testing.T) {
	for _, erasedFirst := range []bool{true, false} {
		r := newRig(t, storetest.SQLite.Open(t))
		to := r.counter.Traces("secret")
		for _, erase := range []bool{erasedFirst, !erasedFirst} {
			if erase {
				r.Must(r.Forget(t.Context(), "a.test"))
			} else {
				r.export(to, http.StatusOK, stableNames.last(1, 202))
			}
		}
		var waiting string
		raw := r.Raw()
		r.Must(errors.Join(raw.QueryRowContext(t.Context(), "SELECT coalesce(host, '') || state FROM split_jobs").Scan(&waiting), raw.Close()))
		if strings.Contains(waiting, "a.test") {
			t.Errorf("erased first: %v; %s waits", erasedFirst, waiting)
		}
		if r.export(to, http.StatusOK, trace(1).delivery()); r.sent() != "others 1" {
			t.Errorf("erased first: %v; %s", erasedFirst, r.sent())
		}
	}
}

func TestOnlySoManyJobsWaitAndOnlyPossibleDeliveries(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	to := r.counter.Traces("secret")
	crowd := func(first trace, span func(trace) traced) {
		var spans []traced
		for job := range trace(10_000) {
			spans = append(spans, span(first+job))
		}
		r.export(to, http.StatusOK, spans...)
	}
	split := func(job trace, want int64) {
		t.Helper()
		r.export(to, http.StatusOK, stableNames.last(job, 202))
		if r.export(to, http.StatusOK, job.delivery()); r.day(firstDay).Sent.Sum() != want {
			t.Errorf("after job %d: %s", job, r.sent())
		}
	}
	crowd(10, trace.push)
	crowd(15_000, trace.delivery)
	split(1, 1)
	crowd(30_000, trace.delivery)
	split(2, 1)
	r.outwait()
	split(3, 2)
}

func TestABadRequestOfTracesCountsNothing(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	to, good := r.counter.Traces("secret"), encode(stableNames.last(1, 202), trace(1).delivery())
	plain := []string{"Content-Encoding", ""}
	for name, c := range map[string]struct {
		body    []byte
		headers []string
		want    int
	}{
		"a wrong token":       {gzipped(good), []string{"Authorization", "Bearer secre"}, 401},
		"JSON":                {gzipped(good), []string{"Content-Type", "application/json"}, 415},
		"another compression": {good, []string{"Content-Encoding", "zstd"}, 415},
		"not gzip":            {good, nil, 400},
		"half a gzip":         {gzipped(good)[:100], nil, 400},
		"a cut message":       {slices.Concat(good, good[:len(good)-1]), plain, 400},
		"too large":           {make([]byte, exchange.MaxTracesBytes+1), plain, 413},
		"too large unpacked":  {gzipped(make([]byte, exchange.MaxTracesBytes+1)), nil, 413},
		"too large packed":    {bytes.Repeat(gzipped(nil), exchange.MaxTracesBytes/len(gzipped(nil))+1), nil, 413},
		"too many spans":      {slices.Concat(good, encode(slices.Repeat([]traced{{"", &otlp.Span{}}}, 10_000)...)), plain, 413},
	} {
		answer := export(to, c.body, c.headers...)
		if body := answer.Body.String(); answer.Code != c.want || !strings.HasPrefix(body, "\x12") || strings.Contains(body, canary) {
			t.Errorf("%s: %d %q", name, answer.Code, body)
		}
	}
	if code := export(r.counter.Traces(""), gzipped(good), "Authorization", "Bearer ").Code; code != http.StatusNotFound {
		t.Errorf("with no token: %d", code)
	}
	broken := httptest.NewRequest(http.MethodPost, "/", io.MultiReader(bytes.NewReader(gzipped(good)[:100]), iotest.ErrReader(errors.New("reset"))))
	broken.Header = exporterHeaders
	answer := httptest.NewRecorder()
	if to.ServeHTTP(answer, broken); answer.Code != http.StatusServiceUnavailable || r.sent() != "" {
		t.Errorf("a request that broke off gives %d; counted %q", answer.Code, r.sent())
	}
	if answer := export(to, good, plain...); answer.Code != http.StatusOK || answer.Body.Len() != 0 || r.sent() != oneAccepted {
		t.Errorf("a good request: %d %q; counted %q", answer.Code, answer.Body, r.sent())
	}
}

func TestARequestIsReadWholeAtEachBuffersEdge(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	to := r.counter.Traces("secret")
	for i, size := range []int{1<<20 - 1, 1 << 20, 1<<20 + 1, exchange.MaxTracesBytes, 2 << 20} {
		post, job := stableNames.last(trace(i), 202), trace(i).delivery()
		body := encode(post, job)
		for len(body) != size {
			post.TraceState = strings.Repeat("x", len(post.TraceState)+size-len(body))
			body = encode(post, job)
		}
		if code := export(to, gzipped(body)).Code; code != http.StatusOK || r.day(firstDay).Sent.Sum() != int64(i+1) {
			t.Errorf("%d bytes: %d, %s", size, code, r.sent())
		}
	}
}

func FuzzTraces(f *testing.F) {
	for _, jobs := range []map[string]tracedJob{mastodonJobs(dialects["both"]), fedifyJobs()} {
		for _, job := range jobs {
			f.Add(encode(job.spans...))
		}
	}
	to := newRig(f, storetest.SQLite.Open(f)).counter.Traces("secret")
	f.Fuzz(func(t *testing.T, body []byte) {
		answer := export(to, body, "Content-Encoding", "")
		if got := fmt.Sprint(answer.Code, answer.Body.Len() > 0); got != "200 false" && got != "400 true" {
			t.Errorf("%d %q", answer.Code, answer.Body)
		}
	})
}
