package exchange_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// These fixtures have the shape of the spans that Mastodon's delivery worker and
// Fedify make. Wherever a real span may name a person or hold a secret, they say canary.

const canary = "canary"

type traced struct {
	scope string
	*otlp.Span
}

// A trace is numbered, and starts that many seconds into the tests' time.
type trace int

func attributes(pairs ...any) (list []*common.KeyValue) {
	for i := 0; i < len(pairs); i += 2 {
		value := &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: fmt.Sprint(pairs[i+1])}}
		if n, ok := pairs[i+1].(int); ok {
			value.Value = &common.AnyValue_IntValue{IntValue: int64(n)}
		}
		list = append(list, &common.KeyValue{Key: fmt.Sprint(pairs[i]), Value: value})
	}
	return list
}

// span makes the root, for a step of 0, or a child that takes 100 ms. The root ends with step 2.
func (t trace) span(step int, scope, name string, kind otlp.Span_SpanKind, pairs ...any) traced {
	at := func(ms int) uint64 {
		return uint64(storetest.Start.Add(time.Duration(1000*int(t)+ms) * time.Millisecond).UnixNano())
	}
	s := &otlp.Span{
		TraceId: binary.BigEndian.AppendUint64([]byte("a trace "), uint64(t)), SpanId: fmt.Appendf(nil, "span%4d", step),
		Name: name, Kind: kind, Attributes: attributes(pairs...), StartTimeUnixNano: at(0), EndTimeUnixNano: at(402),
	}
	if step > 0 {
		s.ParentSpanId, s.StartTimeUnixNano, s.EndTimeUnixNano = []byte("span   0"), at(200*step-100), at(200*step)
	}
	return traced{scope, s}
}

func (s traced) failing(exception, message string) traced {
	s.Status = &otlp.Status{Code: otlp.Status_STATUS_CODE_ERROR, Message: message}
	s.Events = []*otlp.Span_Event{{Name: "exception", Attributes: attributes(
		"exception.type", exception, "exception.message", message, "exception.stacktrace", strings.Repeat("/home/"+canary+"/request.rb:1\n", 50),
	)}}
	return s
}

func (s traced) in(scope string) traced { return traced{scope, s.Span} }

func (t trace) job(class string) traced {
	return t.span(0, "OpenTelemetry::Instrumentation::Sidekiq", class+" process", otlp.Span_SPAN_KIND_CONSUMER,
		"messaging.system", "sidekiq", "messaging.sidekiq.job_class", class, "messaging.message_id", canary, "messaging.destination", "push")
}

func (t trace) delivery() traced { return t.job("ActivityPub::DeliveryWorker") }

func (t trace) push() traced { return t.job("Web::PushNotificationWorker") }

// dialect is a set of names for the HTTP attributes.
type dialect []struct{ method, host, port, path, status, url string }

var (
	olderNames  = dialect{{"http.method", "net.peer.name", "net.peer.port", "http.target", "http.status_code", "http.url"}}
	stableNames = dialect{{"http.request.method", "server.address", "server.port", "url.path", "http.response.status_code", "url.full"}}
	dialects    = map[string]dialect{"4.3": olderNames, "4.6": stableNames, "both": {olderNames[0], stableNames[0]}}
)

// request is a client span. A status of 0 is a timeout.
func (d dialect) request(t trace, step int, method, host string, port int, path string, status int) traced {
	pairs := []any{"url.query", "token=" + canary}
	for _, names := range d {
		pairs = append(pairs, names.method, method, names.host, host, names.port, port, names.path, path, names.url, "https://"+host)
		if status != 0 {
			pairs = append(pairs, names.status, status)
		}
	}
	s := t.span(step, "OpenTelemetry::Instrumentation::HTTP", method, otlp.Span_SPAN_KIND_CLIENT, pairs...)
	if status == 0 {
		return s.failing("HTTP::TimeoutError", "no answer for "+canary)
	}
	return s
}

const inbox = "/users/" + canary + "/inbox"

// first is a POST that another follows, and last is the one that ends its job.
func (d dialect) first(t trace, status int) traced {
	return d.request(t, 1, "POST", "a.test", 443, inbox, status)
}

func (d dialect) last(t trace, status int) traced {
	return d.request(t, 2, "POST", "a.test", 443, inbox, status)
}

func (t trace) fedifySend() traced {
	return t.span(0, "@fedify/fedify", "activitypub.send_activity", otlp.Span_SPAN_KIND_CLIENT,
		"activitypub.activity.type", "https://www.w3.org/ns/activitystreams#Follow", "activitypub.activity.id", "https://our.test/"+canary)
}

func (t trace) fedifySign(path string) traced {
	return t.span(1, "@fedify/fedify", "http_signatures.sign", otlp.Span_SPAN_KIND_INTERNAL,
		"http.request.method", "POST", "url.full", "https://a.test"+path, "http_signatures.signature", canary)
}

// encode groups spans by scope, as exporters do.
func encode(spans ...traced) []byte {
	resource, scopes := &otlp.ResourceSpans{}, map[string]*otlp.ScopeSpans{}
	for _, s := range spans {
		if scopes[s.scope] == nil {
			scopes[s.scope] = &otlp.ScopeSpans{Scope: &common.InstrumentationScope{Name: s.scope}}
			resource.ScopeSpans = append(resource.ScopeSpans, scopes[s.scope])
		}
		scopes[s.scope].Spans = append(scopes[s.scope].Spans, s.Span)
	}
	body, err := proto.Marshal(&otlp.TracesData{ResourceSpans: []*otlp.ResourceSpans{resource}})
	if err != nil {
		panic(err)
	}
	return body
}

func gzipped(body []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(body)
	_ = writer.Close()
	return packed.Bytes()
}

var exporterHeaders = http.Header{"Authorization": {"Bearer secret"}, "Content-Type": {"application/x-protobuf"}, "Content-Encoding": {"gzip"}}

// export sends a body of undeclared length, with further headers as pairs of name and value.
func export(to http.Handler, body []byte, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/v1/traces", bytes.NewReader(body))
	request.Header, request.ContentLength = exporterHeaders.Clone(), -1
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer := httptest.NewRecorder()
	to.ServeHTTP(answer, request)
	return answer
}

func (r *rig) export(to http.Handler, want int, spans ...traced) {
	r.t.Helper()
	if answer := export(to, gzipped(encode(spans...))); answer.Code != want || strings.Contains(answer.Body.String(), canary) {
		r.t.Fatalf("%d %q, want %d", answer.Code, answer.Body, want)
	}
}

// outwait lets the time pass for which a span waits.
func (r *rig) outwait() {
	r.t.Helper()
	r.Clock.Advance(store.SplitJobsWait)
	r.flush()
}

// sent describes the first day's deliveries.
func (r *rig) sent() string {
	r.t.Helper()
	day := r.day(firstDay)
	var rows []string
	for _, row := range day.Servers {
		rows = append(rows, fmt.Sprintf("%s %v %v %dms", row.Host, row.Sent, row.Failed, row.DurationMS))
	}
	if n := day.Others.Sent.Sum(); n > 0 {
		rows = append(rows, fmt.Sprint("others ", n))
	}
	return strings.ReplaceAll(strings.Join(rows, "; "), "map", "")
}
