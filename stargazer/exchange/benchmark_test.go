package exchange_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/internal/peak"
	"example.org/stargazer/stargazer/store/storetest"
)

func durableRig(b *testing.B, engine storetest.Engine) *rig {
	db := engine.Open(b)
	db.Config.Disposable = false
	db.Reopen()
	return newRig(b, db)
}

// load makes n requests on 8 connections, and returns the time they took.
func load(b *testing.B, client *http.Client, n int, request func(i int) *http.Request) time.Duration {
	const connections = 8
	start := time.Now()
	var all sync.WaitGroup
	for c := range connections {
		all.Go(func() {
			for i := c; i < n; i += connections {
				answer, err := client.Do(request(i))
				if err != nil {
					b.Error(err)
					return
				}
				_, _ = io.Copy(io.Discard, answer.Body)
				if _ = answer.Body.Close(); answer.StatusCode/100 != 2 {
					b.Error(answer.Status)
				}
			}
		})
	}
	all.Wait()
	return time.Since(start)
}

func pooledClient() *http.Client {
	return &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
}

// The two proxies take turns, so that both meet the same machine. The bare one
// gets the tap's connection pool; with the default, it would be far slower.
func BenchmarkTapBesideABareProxy(b *testing.B) {
	r := durableRig(b, storetest.SQLite)
	upstream, tap := r.tapped(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusAccepted)
	})
	address, _ := url.Parse(upstream.URL)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.Transport = pooledClient().Transport
	bare := httptest.NewServer(proxy)
	defer bare.Close()
	client, padding := pooledClient(), strings.Repeat(`{"type":"Hashtag","href":"https://a.test/tags/stars","name":"#stars"},`, 27)
	const perTurn = 5000
	deliver := func(to *httptest.Server) time.Duration {
		return load(b, client, perTurn, func(int) *http.Request {
			account := rand.IntN(100_000)
			actor := fmt.Sprintf("https://h%d.test/users/%d", account%500, account)
			body := `{"@context":"https://www.w3.org/ns/activitystreams","object":{"type":"Note","tag":[` + padding + `{}]},"type":"Create","actor":"` + actor + `"}`
			request, _ := http.NewRequest(http.MethodPost, to.URL+"/inbox", strings.NewReader(body))
			request.Header.Set("Signature", `keyId="`+actor+`#main-key",headers="(request-target) host date digest",signature="x"`)
			return request
		})
	}
	var bareTime, tapTime time.Duration
	for b.Loop() {
		bareTime += deliver(bare)
		start := time.Now()
		deliver(tap)
		r.flush()
		tapTime += time.Since(start)
	}
	b.ReportMetric(float64(b.N*perTurn)/bareTime.Seconds(), "bare/s")
	b.ReportMetric(float64(b.N*perTurn)/tapTime.Seconds(), "tap/s")
	b.ReportMetric(100*bareTime.Seconds()/tapTime.Seconds(), "%-of-bare")
}

// eventLines has a new account on every line, across 2,000 hosts.
func eventLines(first, n int) []byte {
	var lines []byte
	for i := first; i < first+n; i++ {
		lines = fmt.Appendf(lines, `{"direction":"in","host":"h%d.test","actor":"https://h%[1]d.test/users/%d","type":"Create","status":202}`+"\n", i%2000, i)
	}
	return lines
}

const batchSize = 10_000

func postBatches(b *testing.B, handler http.Handler, batches int) time.Duration {
	server := httptest.NewServer(handler)
	defer server.Close()
	return load(b, pooledClient(), batches, func(i int) *http.Request {
		request, _ := http.NewRequest(http.MethodPost, server.URL, bytes.NewReader(eventLines(i*batchSize, batchSize)))
		request.Header.Set("Authorization", "Bearer secret")
		return request
	})
}

// The baseline reads the same requests and drops them.
func BenchmarkADayOfAMillionAccounts(b *testing.B) {
	for _, engine := range storetest.Engines {
		for _, accounts := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(engine.Name, "/", accounts), func(b *testing.B) {
				for b.Loop() {
					r := durableRig(b, engine)
					debug.FreeOSMemory()
					memory := peak.Watch(os.Getpid())
					took := postBatches(b, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }), accounts/batchSize)
					b.ReportMetric(float64(accounts)/took.Seconds(), "dropped/s")
					b.ReportMetric(memory.Stop(), "dropping-MiB")

					memory = peak.Watch(os.Getpid())
					took = postBatches(b, r.counter.Events("secret"), accounts/batchSize)
					r.nextDay()
					b.ReportMetric(float64(accounts)/took.Seconds(), "events/s")
					b.ReportMetric(memory.Stop(), "peak-MiB")
					if got := r.day(firstDay).Accounts; got != int64(accounts) {
						b.Fatalf("counted %d accounts", got)
					}
				}
			})
		}
	}
}
