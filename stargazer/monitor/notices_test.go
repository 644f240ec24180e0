package monitor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/monitor"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// chat is a webhook, with two replicas that post to it. Each round starts them anew.
type chat struct {
	t      *testing.T
	db     *storetest.DB
	url    string
	texts  chan string
	answer chan http.HandlerFunc // for the next message only
}

func newChat(t *testing.T, db *storetest.DB) *chat {
	c := &chat{t: t, db: db, texts: make(chan string, 100), answer: make(chan http.HandlerFunc, 1)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		message := struct {
			Text        string
			UnfurlLinks bool `json:"unfurl_links"`
		}{UnfurlLinks: true}
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil || r.Header.Get("Content-Type") != "application/json" || message.UnfurlLinks || len(message.Text) > 2000 {
			t.Errorf("%s with %v: %v", r.Method, r.Header, err)
		}
		select {
		case answer := <-c.answer:
			answer(w, r)
		default:
			c.texts <- message.Text
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL + "/hooks/SECRET"
	return c
}

func (c *chat) notifier() *monitor.Notifier {
	return &monitor.Notifier{Store: c.db.Store, Log: slog.Default(), Webhook: c.url}
}

// expect runs a round, which must bring one message that holds the text, or none if that is empty.
func (c *chat) expect(text string) {
	c.t.Helper()
	done := make(chan error)
	for range 2 {
		go func() {
			n := c.notifier()
			err := n.Look(c.t.Context())
			if err == nil {
				err = n.Post(c.t.Context())
			}
			done <- err
		}()
	}
	c.db.Must(<-done)
	c.db.Must(<-done)
	var got []string
	for len(c.texts) > 0 {
		got = append(got, <-c.texts)
	}
	if len(got) != min(len(text), 1) || !strings.Contains(strings.Join(got, ""), text) {
		c.t.Errorf("got %q, want %q", got, text)
	}
}

func (c *chat) deliver(failed bool, hosts ...stargazer.Host) {
	tally := traffic.Tally{Day: stargazer.DayOf(c.db.Clock.Now()), Traffic: map[stargazer.Host]*traffic.Traffic{}, Latest: map[stargazer.Host]traffic.Latest{}}
	for _, host := range hosts {
		tally.Traffic[host] = &traffic.Traffic{}
		for range 10 {
			tally.Traffic[host].Sent.Add("Create", 1)
			var outcome traffic.Outcome
			if failed {
				outcome.Failure = traffic.NoAnswer
				tally.Traffic[host].Failed.Add(traffic.NoAnswer, 1)
			}
			tally.Latest[host] = tally.Latest[host].With(outcome)
		}
	}
	_, err := c.db.AddExchange(c.t.Context(), tally)
	c.db.Must(err)
}

func TestEachNoticeIsToldOnceAcrossRestartsAndReplicas(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		c := newChat(t, db)
		c.deliver(true, "a.test")
		c.expect("")
		db.Clock.Advance(10 * time.Minute)
		c.expect("Most deliveries to a.test have failed since 7 Jan, 12:00 UTC: it gives no answer. It may be down")
		db.Clock.Advance(7 * time.Hour)
		c.expect("")
		c.deliver(false, "a.test")
		c.expect("Deliveries to a.test succeed again")

		var hundred []stargazer.Host
		for i := range 100 {
			hundred = append(hundred, stargazer.Host(fmt.Sprint("p", i, ".test")))
		}
		c.deliver(true, hundred...)
		db.Must(db.SetStalled(t.Context(), true))
		db.Clock.Advance(10 * time.Minute)
		c.expect("101 notices:\n• The crawl is stalled")
		c.expect("")
	})
}

func TestAReadingThatMovesATotalIsToldOnlyInAnEstablishedCensus(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		c := newChat(t, db)
		_, err := db.AdoptFlags(t.Context(), true, false)
		db.Must(err)
		for i := range 100 {
			db.Visit(storetest.Described(stargazer.Host(fmt.Sprint("s", i, ".test")), 999))
		}
		db.Visit(storetest.Described("s2.test", 2900))
		db.Visit(storetest.Described("s2.test", 8000))
		c.expect("")
		db.Clock.Advance(db.Schedule().FirstWeeks())
		db.Visit(storetest.Described("s1.test", 2000))
		c.expect("")
		db.Visit(storetest.Described("s2.test", 0))
		c.expect("Our visit to s2.test moved the total of accounts by -7.4%, from 107,902 to 99,902.")
		db.Visit(stargazer.Report{Host: "s3.test", Outcome: stargazer.KeptOut})
		c.expect("")
		if db.Must(db.Forget(t.Context(), "s2.test")); strings.Contains(string(db.Dump()), "moved the total") {
			t.Error("a notice outlived its server's erasure")
		}
	})
}

func TestOnlyAMessageThatCannotHaveArrivedIsSentAgain(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		c := newChat(t, db)
		fail := func(ctx context.Context, n *monitor.Notifier) {
			t.Helper()
			db.Clock.Advance(10 * time.Minute)
			db.Must(n.Look(ctx))
			if err := n.Post(ctx); err == nil || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("the error is %v", err)
			}
		}
		c.deliver(true, "a.test")
		c.answer <- http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP
		fail(t.Context(), c.notifier())
		closed, n := httptest.NewServer(nil), c.notifier()
		closed.Close()
		n.Webhook = closed.URL + "/SECRET"
		fail(t.Context(), n)
		webhook := func(want string) {
			t.Helper()
			state, err := db.Webhook(t.Context())
			db.Must(err)
			expect.Contains(t, "the webhook's state", state.Words(), want)
			expect.Equal(t, "it is a problem", state.Problem(db.Clock.Now()).Holds, strings.Contains(want, ":"))
		}
		webhook("failing since 7 Jan, 12:10 UTC: it cannot be reached. It has not taken")
		c.expect("a.test")
		webhook("It last took a message on 7 Jan")

		c.deliver(true, "c.test")
		c.answer <- func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }
		fail(t.Context(), c.notifier())
		c.expect("")

		c.deliver(true, "b.test")
		ctx, giveUp := context.WithCancel(t.Context())
		c.answer <- func(_ http.ResponseWriter, r *http.Request) {
			if err := c.notifier().Look(r.Context()); err != nil { // Nothing is held while the webhook hangs.
				t.Error(err)
			}
			giveUp()
			<-r.Context().Done()
		}
		fail(ctx, c.notifier())
		webhook("UTC: it gives no answer. It last took")
		c.expect("")
	})
}
