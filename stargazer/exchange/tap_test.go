package exchange_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// tapped starts an upstream, and a tap in front of it.
func (r *rig) tapped(handler http.HandlerFunc) (upstream, tap *httptest.Server) {
	upstream = httptest.NewServer(handler)
	address, _ := url.Parse(upstream.URL)
	tap = httptest.NewServer(exchange.NewTap(r.counter, address))
	r.t.Cleanup(upstream.Close)
	r.t.Cleanup(tap.Close)
	return upstream, tap
}

func delivery(target, body string) string {
	return "POST " + target + " HTTP/1.1\r\nHost: our.test\r\nSignature: keyId=\"https://a.test/CANARY#key\"\r\n" +
		"X-Forwarded-For: 192.0.2.1, 192.0.2.2\r\nX-Forwarded-Proto: https\r\nForwarded: for=192.0.2.1\r\nDigest: a\r\nDigest: b\r\n" +
		fmt.Sprintf("Content-Length: %d\r\n\r\n", len(body)) + body
}

const like = `{"type": "Like", "actor": "https://a.test/CANARY"}`

// send writes a request byte for byte, and returns the whole answer.
func send(t *testing.T, to *httptest.Server, request string) string {
	t.Helper()
	conn, err := net.Dial("tcp", to.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	go func() { _, _ = io.WriteString(conn, request) }()
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	whole, _ := httputil.DumpResponse(answer, true)
	return string(whole)
}

func (r *rig) awaitReceived(t *testing.T, day stargazer.Day, n int64) traffic.ExchangeDay {
	t.Helper()
	eventually(t, fmt.Sprint(n, " are counted"), func() bool { r.flush(); return r.day(day).Received.Sum() >= n })
	return r.day(day)
}

func TestRequestsAndAnswersPassTheTapUnchanged(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	upstream, tap := r.tapped(func(w http.ResponseWriter, request *http.Request) {
		request.Header.Del("Stargazer-Tap")
		seen, _ := httputil.DumpRequest(request, false)
		body, _ := io.ReadAll(request.Body)
		w.Header()["Date"], w.Header()["Content-Type"], w.Header()["Link"] = nil, nil, []string{"a", "b"}
		w.Header().Set("Content-Length", fmt.Sprint(len(seen)+len(body)))
		if strings.Contains(request.URL.Path, "forged") {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write(append(seen, body...))
	})
	large := `{"type": "Like", "actor": "other", "pad": "` + strings.Repeat("x", exchange.MaxActivityBytes) + `"}`
	for _, request := range []string{
		delivery("/forged/inbox", like),
		delivery("/api/v1/statuses", like),
		"GET /inbox HTTP/1.1\r\nHost: our.test\r\n\r\n",
		"POST /api/v1/tags/inbox/follow HTTP/1.1\r\nHost: our.test\r\nContent-Length: 0\r\n\r\n",
		delivery("/inbox", like),
		delivery("/users/CANARY%2fb|é/../inbox/?a=1;b=%zz", like),
		delivery("//shared-inbox?", `{"type": "Like", "actor": "broken`),
		delivery("/inbox/7", large),
	} {
		if direct, tapped := send(t, upstream, request), send(t, tap, request); direct != tapped {
			t.Errorf("direct:\n%.600s\nthrough the tap:\n%.600s", direct, tapped)
		}
	}
	chunked := strings.Replace(delivery("/inbox", ""), "Content-Length: 0", "Transfer-Encoding: chunked", 1) + fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(large), large)
	if !strings.HasSuffix(send(t, tap, chunked), large) {
		t.Error("a large chunked body did not arrive whole")
	}
	got := r.awaitReceived(t, firstDay, 5)
	if got.Received["Like"] != 2 || got.Received["other"] != 3 || got.Accounts != 1 || got.Servers[0].Host != "a.test" || got.SawOutbound() {
		t.Errorf("%+v", got)
	}
	upstream.Close()
	if answer := send(t, tap, delivery("/users/CANARY/inbox", like)); !strings.HasPrefix(answer, "HTTP/1.1 502") || r.log.String() == "" {
		t.Errorf("with the upstream down: %s; logged %q", answer, r.log.String())
	}
	expect.Equal(t, "the faults", r.counter.Faults(), exchange.Faults{NoUpstream: true})
	if r.holds([]byte("CANARY")) || r.holds([]byte("192.0.2.")) {
		t.Error("a name or an address was kept")
	}
}

func TestWhatOurServerDeliversToItselfIsNotCounted(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	_, tap := r.tapped(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) })
	send(t, tap, strings.ReplaceAll(delivery("/shared-inbox", like), "//a.test", "//our.test"))
	eventually(t, "the tap has seen it", func() bool { return r.IsOwnHost("our.test") })
	r.export(r.counter.Traces("secret"), http.StatusOK, stableNames.request(1, 2, "POST", "our.test", 443, inbox, 202), trace(1).delivery())
	send(t, tap, delivery("/inbox", like))
	r.awaitReceived(t, firstDay, 1)
	send(t, tap, strings.Replace(delivery("/inbox", like), "Host: our.test", "Host: b.test", 1))
	day := r.awaitReceived(t, firstDay, 2)
	expect.Equal(t, "received and sent", fmt.Sprint(day.Received.Sum(), day.Sent.Sum(), len(day.Servers)), "2 0 1")
	expect.Equal(t, "one odd Host header makes a name ours", r.IsOwnHost("b.test"), false)
}

func TestDeliveriesGoOnWhileTheDatabaseIsDownAndAreCountedLater(t *testing.T) {
	cluster := storetest.StartCluster(t)
	r := newRig(t, cluster.Engine().Open(t))
	_, tap := r.tapped(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) })
	cluster.Stop()
	for range 5 {
		if answer := send(t, tap, delivery("/inbox", like)); !strings.HasPrefix(answer, "HTTP/1.1 202") {
			t.Fatal(answer)
		}
		_ = r.counter.Flush(t.Context())
	}
	cluster.Start()
	eventually(t, "all are counted", func() bool {
		day, err := r.PrivateExchange(t.Context(), firstDay)
		return r.counter.Flush(t.Context()) == nil && err == nil && day.Received.Sum() == 5 && day.Accounts == 1
	})
}

func TestADeliveryInFlightAtMidnightCountsUnderTheNewKey(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	_, tap := r.tapped(func(http.ResponseWriter, *http.Request) { r.nextDay() })
	send(t, tap, delivery("/inbox", like))
	if got := r.awaitReceived(t, firstDay.Plus(1), 1); got.Accounts != 1 || r.day(firstDay).Accounts != 0 {
		t.Errorf("%+v", got)
	}
	for line := range bytes.Lines(r.Dump()) {
		if bytes.HasPrefix(line, []byte("digests: "+firstDay)) {
			t.Error("a digest of the old day was stored")
		}
	}
}
