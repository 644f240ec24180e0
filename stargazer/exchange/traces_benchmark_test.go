package exchange_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	otlp "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"example.org/stargazer/stargazer/store/storetest"
)

// Every span belongs to a delivery, to one of 2,000 hosts, and one delivery in 20
// times out. Batches of 512 each end between a POST and its parent. The baseline
// unpacks the same requests, decodes them with generated code and stores nothing.
func BenchmarkTracesBesideDecodingAlone(b *testing.B) {
	const jobs = 25_600
	spans := []traced{trace(jobs).push()}
	for job := range trace(jobs) {
		spans = append(spans, stableNames.request(job, 2, "POST", fmt.Sprintf("h%d.test", job%2000), 443, inbox, 202*min(int(job)%20, 1)), job.delivery())
	}
	var bodies [][]byte
	for batch := range slices.Chunk(spans, 512) {
		bodies = append(bodies, gzipped(encode(batch...)))
	}
	send := func(b *testing.B, handler http.Handler) time.Duration {
		server := httptest.NewServer(handler)
		defer server.Close()
		return load(b, pooledClient(), len(bodies), func(i int) *http.Request {
			request, _ := http.NewRequest(http.MethodPost, server.URL, bytes.NewReader(bodies[i]))
			request.Header = exporterHeaders
			return request
		})
	}
	decode := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		unpacked, _ := gzip.NewReader(r.Body)
		if body, _ := io.ReadAll(unpacked); proto.Unmarshal(body, &otlp.TracesData{}) != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	for _, engine := range storetest.Engines {
		b.Run(engine.Name, func(b *testing.B) {
			var decoding, counting time.Duration
			for b.Loop() {
				r := durableRig(b, engine)
				decoding += send(b, decode)
				counting += send(b, r.counter.Traces("secret"))
				if got := r.day(firstDay).Sent.Sum(); got != jobs {
					b.Fatalf("counted %d deliveries", got)
				}
			}
			b.ReportMetric(float64(b.N*len(spans))/decoding.Seconds(), "decoded/s")
			b.ReportMetric(float64(b.N*len(spans))/counting.Seconds(), "spans/s")
		})
	}
}
