package exchange_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

const goodLine = `{"direction": "in", "host": "social.example", "actor": "https://social.example/users/a", "type": "Create", "status": 202}`

func TestEventsAreCountedByTypeAndKind(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r := newRig(t, db)
		answer := r.post("\ufeff" + goodLine + "\r\n\r\n" + `
			{"direction": "in", "host": "Social.Example.", "actor": {"id": "https://social.example/users/a"}, "type": "CANARY", "status": 200, "more": 1}
			{"direction": "in", "host": "social.example", "actor": "https://social.example/users/b", "type": "Like", "status": 401}
			{"direction": "out", "host": "social.example", "actor": "https://our.example/users/c", "type": "Follow", "status": 0, "duration_ms": 10000}
			{"direction": "out", "host": "social.example", "type": "Follow", "status": 202, "duration_ms": 99.7}
			{"direction": "out", "host": "social.example", "status": 503}
			{"direction": "out", "host": "hidden.onion", "type": "Create", "status": 410}`)
		got := r.day(firstDay)
		want := []traffic.Row{{Host: "social.example", Accounts: 1, Traffic: traffic.Traffic{
			Received: stargazer.Counts[traffic.ActivityType]{"Create": 1, "other": 1},
			Sent:     stargazer.Counts[traffic.ActivityType]{"Follow": 2, "other": 1},
			Failed:   stargazer.Counts[traffic.Failure]{"no_answer": 1, "server_error": 1},
			Refused:  stargazer.Counts[traffic.Failure]{"refused": 1},
			Timed:    2, DurationMS: 10100,
		}}}
		if diff := cmp.Diff(want, got.Servers); diff != "" || answer.Code != http.StatusOK || got.Others.Failed["gone"] != 1 {
			t.Errorf("%d %s; others %+v; %s", answer.Code, answer.Body, got.Others, diff)
		}
	})
}

func TestABadLineIsNamedAndNothingIsCounted(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	for line, want := range map[string]string{
		`CANARY`:                         "not a JSON object",
		`null`:                           "not a JSON object",
		goodLine + goodLine:              "not a JSON object",
		`[` + goodLine + `]`:             "not a JSON object",
		strings.Repeat(`{"a":`, 100_000): "not a JSON object",
		`{"direction": "CANARY", "host": "a.test", "status": 202}`:                 "direction must be",
		`{"direction": "in", "status": 202}`:                                       "host must be",
		`{"direction": "in", "host": "CANARY@a.test", "status": 202}`:              "host must be",
		`{"direction": "in", "host": "a.test"}`:                                    "status must be",
		`{"direction": "in", "host": "a.test", "status": "CANARY"}`:                "status must be a whole number",
		`{"direction": "in", "host": "a.test", "status": 42}`:                      "status must be",
		`{"direction": "out", "host": "a.test", "status": 200, "duration_ms": -1}`: "duration_ms must be",
	} {
		answer := r.post(goodLine + "\n\n" + line + "\n" + goodLine)
		if body := answer.Body.String(); answer.Code != http.StatusBadRequest || !strings.Contains(body, "line 3: "+want) || strings.Contains(body, "CANARY") {
			t.Errorf("%.60s: %d %s", line, answer.Code, body)
		}
	}
	if code := r.post(goodLine + strings.Repeat("\n", exchange.MaxEventsBytes)).Code; code != http.StatusRequestEntityTooLarge {
		t.Errorf("a large request gives %d", code)
	}
	for _, authorization := range []string{"", "Bearer ", "Bearer secre", "Basic secret"} {
		if code := r.post(goodLine, "Authorization", authorization).Code; code != http.StatusUnauthorized {
			t.Errorf("%q gives %d", authorization, code)
		}
	}
	off, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/events", strings.NewReader(goodLine))
	request.Header.Set("Authorization", "Bearer ")
	if r.counter.Events("").ServeHTTP(off, request); off.Code != http.StatusNotFound {
		t.Errorf("with no token: %d", off.Code)
	}
	if got := r.day(firstDay).Received.Sum(); got != 0 {
		t.Errorf("%d were counted", got)
	}
}

func TestARepeatedIdempotencyKeyCountsOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r := newRig(t, db)
		db.Must(db.Close())
		if code := r.post(goodLine, "Idempotency-Key", "one").Code; code != http.StatusServiceUnavailable {
			t.Errorf("with no database: %d", code)
		}
		db.Reopen()
		for range 2 {
			for _, key := range []string{"one", "two", "one"} {
				r.restart()
				if code := r.post(goodLine, "Idempotency-Key", key).Code; code != http.StatusOK {
					t.Errorf("key %s: %d", key, code)
				}
			}
			r.nextDay()
		}
		if first, second := r.day(firstDay).Received.Sum(), r.day(firstDay.Plus(1)).Received.Sum(); first != 2 || second != 0 {
			t.Errorf("counted %d, and %d the next day", first, second)
		}
	})
}
