package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

// BenchmarkMemory gives the built program the largest inputs that its limits
// allow, and reports its peak resident memory. Run it with -benchtime 1x.
func BenchmarkMemory(b *testing.B) {
	for _, input := range []struct {
		name string
		give func(*testing.B, *world) *service
	}{
		{"idle", func(b *testing.B, w *world) *service { return w.counting() }},
		{"events", manyEvents(16, 15<<20, `{"direction":"in","host":"h%d.test","actor":"https://h.test/users/%d","type":"Create","status":202}`, 2000)},
		{"events-short-lines", manyEvents(4, 16<<20, `{"direction":"out","host":"%x.test","status":0}`, 50_000)},
		{"events-many-requests", manyEvents(1000, 64<<10, `{"direction":"in","host":"h%d.test","actor":"%d","status":202}`, 20)},
		{"traces", manyTraces},
		{"titles", slowVisits(stargazer.InstanceV2Path, `{"version":"4.4.3","title":"`+strings.Repeat("a ", 5<<19-20)+`"}`)},
		{"fields", slowVisits(lab.NodeInfoPath, `{"software":{"name":"x"},"metadata":{`+numbered(`"f%d":[1],`, 5<<20-50)+`"z":0}}`)},
		{"robots", slowVisits(stargazer.RobotsPath, "User-agent: *\nUser-agent: indexer\n"+numbered("Disallow:/z%x\n", stargazer.MaxRobotsBytes-50))},
		{"peers", longLists(1, `"%x.test",`)},
		{"peers-overlapping", longLists(4, `"%x.test",`)},
		{"peers-long-names", longLists(2, `"`+strings.Repeat("a", 60)+`.some-long-name-for-a-domain-%d.test",`)},
		{"tap", stalledDeliveries(200, exchange.MaxActivityBytes)},
		{"tap-small", stalledDeliveries(3000, 16<<10)},
		{"tap-passed-on", stalledDeliveries(1000, exchange.MaxActivityBytes+1)},
	} {
		b.Run(input.name, func(b *testing.B) {
			for b.Loop() {
				s := input.give(b, newWorld(b, storetest.SQLite))
				b.ReportMetric(statusMiB(b, s, "VmHWM"), "peak-MiB")
				s.kill()
			}
		})
	}
}

func statusMiB(b *testing.B, s *service, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	expect.NoError(b, err)
	found := regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)
	if found == nil {
		b.Fatal("the program has ended")
	}
	kiB, err := strconv.ParseFloat(string(found[1]), 64)
	expect.NoError(b, err)
	return kiB / 1024
}

// numbered repeats a format with rising numbers, within a size.
func numbered(format string, size int) string {
	var text []byte
	for i := 0; ; i++ {
		longer := fmt.Appendf(text, format, i)
		if len(longer) > size {
			return string(text)
		}
		text = longer
	}
}

func postAtOnce(b *testing.B, url, contentType string, bodies [][]byte) {
	var all sync.WaitGroup
	for _, body := range bodies {
		request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
		expect.NoError(b, err)
		request.Header = http.Header{"Authorization": {"Bearer " + eventsToken}, "Content-Type": {contentType}}
		all.Go(func() { expect.Equal(b, "the status", statusOf(&http.Client{}, request), http.StatusOK) }) // a turn may be long in coming
	}
	all.Wait()
}

func manyEvents(requests, size int, line string, hosts int) func(*testing.B, *world) *service {
	return func(b *testing.B, w *world) *service {
		s := w.counting()
		bodies, events := make([][]byte, requests), 0
		for i := range bodies {
			for ; len(bodies[i]) < size-200; events++ {
				bodies[i] = fmt.Appendf(bodies[i], line+"%.0[3]s\n", events%hosts, events, "")
			}
		}
		postAtOnce(b, s.url+"/events", "application/jsonl", bodies)
		return s
	}
}

func manyTraces(b *testing.B, w *world) *service {
	s := w.counting()
	const unknownField = 99
	body := protowire.AppendBytes(protowire.AppendTag(nil, unknownField, protowire.BytesType), make([]byte, 15<<20))
	postAtOnce(b, s.url+"/v1/traces", "application/x-protobuf", slices.Repeat([][]byte{body}, 64))
	return s
}

func packed(text string) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return packed.Bytes()
}

// visitAll crawls servers that give the document at a path, and whose peer lists
// come only once all of them have been asked for theirs.
func visitAll(b *testing.B, w *world, servers int, path, document string) *service {
	body, flags := packed(document), []string{"--crawl", "--pace", "5ms"}
	var asked atomic.Int64
	together := make(chan struct{})
	for i := range servers {
		host := fmt.Sprintf("server%d.test", i)
		flags = append(flags, "--seed", host)
		w.Handle(host, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == stargazer.PeersPath {
				if asked.Add(1) == int64(servers) {
					close(together)
				}
				select {
				case <-together:
				case <-r.Context().Done():
				}
			}
			if r.URL.Path != path {
				largeSite("A server").ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(body)
		}))
	}
	s := w.serve(flags...)
	for i := range servers {
		s.await(fmt.Sprintf("server%d.test", i), "up")
	}
	return s
}

func slowVisits(path, document string) func(*testing.B, *world) *service {
	return func(b *testing.B, w *world) *service { return visitAll(b, w, 250, path, document) }
}

func longLists(servers int, name string) func(*testing.B, *world) *service {
	return func(b *testing.B, w *world) *service {
		names := numbered(name, stargazer.MaxPeersBytes-10)
		s := visitAll(b, w, servers, stargazer.PeersPath, "["+names+"null]")
		for i := range servers {
			expect.Contains(b, "the server", s.page(fmt.Sprintf("/api/v1/servers/server%d.test", i)), fmt.Sprintf(`"peer_count":%d`, strings.Count(names, ",")))
		}
		return s
	}
}

// stalledDeliveries sends bodies that lack their last byte, and honest ones meanwhile.
func stalledDeliveries(senders, size int) func(*testing.B, *world) *service {
	return func(b *testing.B, w *world) *service {
		upstream := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
		b.Cleanup(upstream.Close)
		s := w.tapping(upstream.URL)
		tap := s.urlOf("tap")
		stalled := fmt.Appendf(nil, "POST /inbox HTTP/1.1\r\nHost: our.test\r\nContent-Length: %d\r\n\r\n%s", size, strings.Repeat(" ", size-1))
		var open sync.WaitGroup
		for range senders {
			conn, err := net.Dial("tcp", strings.TrimPrefix(tap, "http://"))
			expect.NoError(b, err)
			open.Go(func() {
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(patience))
				_, _ = conn.Write(stalled)
				if _, err := io.Copy(io.Discard, conn); os.IsTimeout(err) {
					b.Error("a stalled delivery was never closed")
				}
			})
		}
		for _, padding := range []int{2 << 10, 900 << 10} {
			request, err := http.NewRequest(http.MethodPost, tap+"/inbox", strings.NewReader(strings.Repeat(" ", padding)+`{"type":"Like","actor":"https://a.test/a"}`))
			expect.NoError(b, err)
			request.Header.Set("Signature", `keyId="https://a.test/key"`)
			start := time.Now()
			expect.Equal(b, "the status", statusOf(client, request), http.StatusOK)
			b.ReportMetric(time.Since(start).Seconds(), fmt.Sprintf("s/honest-%dKiB", padding>>10))
		}
		expect.Contains(b, "the row", s.today(2).row("a.test"), "{Like ") // The large one may have passed unread.
		open.Wait()
		return s
	}
}
