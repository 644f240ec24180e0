package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestSignedDeliveriesAreCountedForgedOnesAreNotAndAllArriveWithoutStargazer(t *testing.T) {
	t.Parallel()
	for name, startProxy := range map[string]func(*testing.T, *service, string) *http.Client{"nginx": startNginx, "Caddy": startCaddy} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, storetest.SQLite)
			ann, ben := newAccount(t, "https://north.test/users/ann"), newAccount(t, "https://north.test/users/ben")
			cy, eve := newAccount(t, "https://south.test/users/cy"), newAccount(t, "https://refused.test/users/eve")
			inbox := w.startFedify(ann, ben, cy, eve)
			s := w.tapping(inbox.url)
			proxy := startProxy(t, s, inbox.url)

			body := eve.activity("Block", "refused")
			changedBody, changedPath, unsigned := eve.signed("/inbox", body), eve.signed("/inbox", body), eve.signed("/inbox", body)
			changedBody.Body = io.NopCloser(strings.NewReader(strings.Replace(body, "notes/1", "notes/2", 1)))
			changedPath.URL.Path = "/users/own/inbox"
			unsigned.Header.Del("Signature")
			for what, request := range map[string]*http.Request{
				"a changed body": changedBody, "a changed path": changedPath, "no signature": unsigned,
				"another's key":  account{t, eve.id, ann.key}.signed("/inbox", body),
				"an unknown key": account{t, "https://unknown.test/users/x", eve.key}.signed("/inbox", body),
			} {
				expect.Equal(t, "the answer to "+what, statusOf(proxy, request), http.StatusUnauthorized)
			}
			inbox.accepts(proxy, ann, "Create", "/inbox")
			inbox.accepts(proxy, ann, "Create", "/users/own/inbox")
			inbox.accepts(proxy, ben, "Like", "/users/o%40wn/inbox")
			inbox.accepts(proxy, cy, "Follow", "/inbox")

			day := s.today(4)
			expect.Equal(t, "accounts", day.Accounts, 3)
			expect.Equal(t, "servers", len(day.Servers), 2)
			expect.Equal(t, "north.test", day.row("north.test"), "2 [{Create 2 0} {Like 1 0}] []")
			expect.Equal(t, "south.test", day.row("south.test"), "1 [{Follow 1 0}] []")

			s.kill()
			inbox.accepts(proxy, ann, "Announce", "/inbox")
			inbox.accepts(proxy, cy, "Like", "/users/own/inbox")
			expect.Equal(t, "the answer to a forgery", statusOf(proxy, account{t, eve.id, ann.key}.signed("/inbox", body)), http.StatusUnauthorized)
			lacks(t, "what Fedify verified", inbox.stdout.String(), eve.id)
		})
	}
}

func TestNginxDeliversWhenStargazerDiesInMidRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	ann := newAccount(t, "https://north.test/users/ann")
	inbox := w.startFedify(ann)
	s := w.tapping(inbox.url)
	proxy := startNginx(t, s, inbox.url)

	// Large enough for nginx to have to send it again from a file.
	request := ann.signed("/inbox", ann.activity("Create", "held")+strings.Repeat(" ", 200<<10))
	request.Header.Set("X-Hold", "yes")
	status := make(chan int, 1)
	go func() { status <- statusOf(proxy, request) }()
	inbox.awaitLine("holding")
	s.kill()
	if got := <-status; got != http.StatusAccepted {
		t.Fatalf("the delivery gives %d", got)
	}
	inbox.awaitLine("verified " + ann.activityID("held"))
}

// accepting is a server that takes every delivery.
func accepting(t *testing.T) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
	t.Cleanup(server.Close)
	return server.URL
}

// breaking is a server that hangs up on every delivery.
func breaking(t *testing.T) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheFirstScreenNamesMistakesInTheSetUp(t *testing.T) {
	t.Parallel()
	var toTap atomic.Value
	loop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { toTap.Load().(http.Handler).ServeHTTP(w, r) }))
	defer loop.Close()
	s := newWorld(t, storetest.SQLite).tapping(loop.URL)
	toTap.Store(proxyTo(s.urlOf("tap"), nil))
	report, err := http.NewRequest(http.MethodPost, s.url+"/events", nil)
	expect.NoError(t, err)
	expect.Equal(t, "a report with no token", statusOf(client, report), http.StatusUnauthorized)
	expect.Contains(t, "the first screen", s.page("/stargazing"), "Reports of deliveries come with a wrong token.")
	expect.Equal(t, "a delivery", statusOf(client, claimed(t, loop.URL+"/inbox", "https://north.test/users/ann")), http.StatusBadGateway)
	s.report("")
	expect.Contains(t, "the first screen", s.page("/stargazing"), "The tap cannot reach our server.", "comes back to it")
}

func TestNginxDeliversPastAWrongUpstream(t *testing.T) {
	t.Parallel()
	s := newWorld(t, storetest.SQLite).tapping(breaking(t))
	ann := newAccount(t, "https://north.test/users/ann")
	expect.Equal(t, "the answer", statusOf(startNginx(t, s, accepting(t)), ann.signed("/inbox", ann.activity("Like", "1"))), http.StatusAccepted)
	s.until("the complaint that the manual quotes", func() bool { return len(s.logged("the tap cannot deliver")) > 0 })
}

// claimed is a delivery straight to the tap, with a key but no true signature.
func claimed(t *testing.T, url, actor string) *http.Request {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(`{"type": "Like", "actor": "`+actor+`"}`))
	expect.NoError(t, err)
	request.Header.Set("Signature", `keyId="`+actor+`#main-key"`)
	return request
}

func TestAStopLosesNoTappedDelivery(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		var underWay atomic.Bool
		slow, release := holding(t, "/slow/inbox", http.NotFoundHandler())
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			underWay.Store(true)
			slow.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusAccepted)
		}))
		defer server.Close()
		defer release()
		s := w.tapping(server.URL)
		tap := s.urlOf("tap")

		var senders sync.WaitGroup
		held := claimed(t, tap+"/slow/inbox", "https://slow.test/users/a")
		senders.Go(func() {
			expect.Equal(t, "the answer to the slow delivery", statusOf(client, held), http.StatusAccepted)
		})
		s.until("the slow delivery", underWay.Load)
		// The others go on until the tap is closed, and only then does the slow one end.
		var accepted atomic.Int64
		const accounts = 4
		for i := range accounts {
			senders.Go(func() {
				defer release()
				for statusOf(client, claimed(t, tap+"/inbox", "https://north.test/users/"+strconv.Itoa(i))) == http.StatusAccepted {
					accepted.Add(1)
				}
			})
		}
		s.until("some deliveries", func() bool { return accepted.Load() >= 200 })
		s.stop()
		senders.Wait()
		lacks(t, "the log", s.log(), "level=ERROR")

		s = w.tapping(server.URL)
		for i := range accounts {
			statusOf(client, claimed(t, s.urlOf("tap")+"/inbox", "https://north.test/users/"+strconv.Itoa(i)))
		}
		s.stop()
		day := w.counting().today(int(accepted.Load()) + 1 + accounts)
		expect.Equal(t, "accounts, each seen before and after a restart", day.Accounts, accounts+1)
		expect.Equal(t, "the mark of a lower bound", day.LowerBound, false)
	})
}

func TestTheProxiesTapTheDeliveriesOfAllKnownSoftwareAndNothingElse(t *testing.T) {
	t.Parallel()
	paths := strings.Fields(`/inbox /inbox/ /inbox/own /shared-inbox /users/own/inbox /ap/users/1/inbox /actor/inbox /actor/inbox/
		/relay/inbox /internal/fetch/inbox /f/inbox /i/inbox /i/actor/inbox /u/own/inbox /m/own/inbox /friendica/inbox
		/accounts/own/inbox /video-channels/own/inbox /uid/1/inbox /category/1/inbox /@own/inbox /@own@social.test/inbox/
		/wp-json/activitypub/1.0/inbox /wp-json/activitypub/1.0/actors/1/inbox /.ghost/activitypub/inbox
		/.ghost/activitypub/inbox/index /api/collections/own/inbox
		/ap/sharedInbox /shared_inbox /?rest_route=/activitypub/1.0/inbox /index.php?rest_route=%2Factivitypub%2F1.0%2Finbox&a=b`)
	for _, startProxy := range []func(*testing.T, *service, string) *http.Client{startNginx, startCaddy} {
		server := accepting(t)
		s := newWorld(t, storetest.SQLite).tapping(server)
		proxy, ann := startProxy(t, s, server), newAccount(t, "https://north.test/users/ann")
		for _, path := range paths {
			expect.Equal(t, path, statusOf(proxy, ann.signed(path, ann.activity("Like", "1"))), http.StatusAccepted)
		}
		s.today(len(paths))
		for _, path := range []string{"/@inbox", "/users/own/outbox", "/inboxes", "/users/myinbox/outbox"} {
			expect.Equal(t, path, statusOf(proxy, ann.signed(path, "{}")), http.StatusTeapot)
		}
		form := ann.signed("/inbox", "a=b")
		form.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
		expect.Equal(t, "a form", statusOf(proxy, form), http.StatusTeapot)
		expect.Equal(t, "Lemmy's own page", getThrough(t, proxy, "/inbox"), http.StatusTeapot)
		expect.Equal(t, "our page", getThrough(t, proxy, "/observatory/stargazing"), http.StatusOK)
		expect.Equal(t, "its short address", getThrough(t, proxy, "/observatory"), http.StatusOK)
	}
}
