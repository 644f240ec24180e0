package visit

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func gzipped(text string) http.HandlerFunc {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return with("Content-Encoding", "gzip", body(packed.String()))
}

func TestDocumentLimitCountsUnpackedBytes(t *testing.T) {
	for size, accountsKnown := range map[int]bool{stargazer.MaxDocumentBytes: true, stargazer.MaxDocumentBytes + 1: false} {
		w := newWorld(t, routes{linked: gzipped(nodeInfoJSON + strings.Repeat(" ", size-len(nodeInfoJSON)))})
		expect.Equal(t, "accounts known", w.expect(stargazer.Described, wholeVisit...).Description.Accounts.Known, accountsKnown)
	}
}

func TestRobotsLimitKeepsWholeLines(t *testing.T) {
	endingAtLimit := func(rules, rest string) routes {
		return routes{robotsPath: body(strings.Repeat("#", stargazer.MaxRobotsBytes-len(rules)-1) + "\n" + rules + rest)}
	}
	newWorld(t, endingAtLimit(stargazer.OptOutRules, "\nAllow: /\n")).expect(stargazer.KeptOutByName, robotsPath)
	newWorld(t, endingAtLimit(stargazer.OptOutRules, "private\nDisallow: /\n")).expect(stargazer.Described, wholeVisit...)
}

func TestPeerLists(t *testing.T) {
	for name, c := range map[string]struct {
		list  http.HandlerFunc
		peers string
		count stargazer.Count
	}{
		"folded, in order": {body(`["c.test",null,"B.test.","https://c.test/","a.test","x.onion","127.0.0.1","d.test:8443","bücher.test"]`), "[c.test b.test xn--bcher-kva.test]", stargazer.CountOf(4)},
		"empty":            {body(`[]`), "[]", stargazer.CountOf(0)},
		"refused":          {status(401), "[]", stargazer.Count{}},
		"cut off":          {cutOff(`["b.test","c.te`), "[b.test]", stargazer.Count{}},
		"over the limit":   {gzipped(`["b.test",` + strings.Repeat(" ", stargazer.MaxPeersBytes) + `"c.test"]`), "[b.test]", stargazer.Count{}},
	} {
		t.Run(name, func(t *testing.T) {
			report := newWorld(t, routes{peers: c.list}).expect(stargazer.Described, wholeVisit...)
			expect.Equal(t, "peers", fmt.Sprint(report.Peers), c.peers)
			expect.Equal(t, "count", report.Description.PeerCount, c.count)
		})
	}
}

func TestTimeoutCoversTheBody(t *testing.T) {
	stall := func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
	w := newWorld(t, routes{robotsPath: stall})
	w.config.RequestTimeout = 2 * time.Second
	expect.Equal(t, "note", w.expect(stargazer.RobotsUnread, robotsPath).Steps[0].Note, string(errTimeout))
}

func BenchmarkVisitWithPeers(b *testing.B) {
	for _, names := range []int{100_000, 2_500_000} {
		b.Run(fmt.Sprint(names), func(b *testing.B) {
			var list strings.Builder
			for i := range names {
				fmt.Fprintf(&list, `"%x.test",`, i)
			}
			w := newWorld(b, routes{peers: gzipped("[" + list.String() + "null]")})
			for b.Loop() {
				expect.Equal(b, "peers", w.visit().Description.PeerCount.N, int64(names))
			}
		})
	}
}
