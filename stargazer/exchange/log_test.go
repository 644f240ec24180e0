package exchange

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

// The lines follow those of snac 2.75 and GoToSocial 0.20, with made-up names.
const (
	snacSent       = "11:11:51 output message: sent to inbox "
	goToSocialHead = `timestamp="02/01/2027 11:24:41.133" func=httpclient.(*Client).DoOnce level=INFO method=POST url=`
	goToSocialTail = ` contentType="application/ld+json; profile=\"https://www.w3.org/ns/activitystreams\"" attempt=1 pubKeyID=https://own.test/users/canary/main-key msg=`
	snacDelivery   = snacSent + "https://b.test/canary/inbox (202 Accepted)"
)

func goToSocial(address, message string) string {
	return goToSocialHead + address + goToSocialTail + message
}

func deliveryIn(line string) string {
	if _, event, counts := readLogLine(line, stargazer.Names{Lab: true}); counts {
		return fmt.Sprint(event.Host, " ", event.Status)
	}
	return ""
}

func TestLogLines(t *testing.T) {
	const inbox = "https://b.test/users/canary/inbox"
	for line, want := range map[string]string{
		snacDelivery: "b.test 202", snacDelivery + "\r": "b.test 202",
		snacSent + inbox + ` (202 Accepted) [{"status":"Accepted"}]`:              "b.test 202",
		snacSent + inbox + " (502 Bad Gateway) [<html>\xe2\x80...]":               "b.test 502",
		snacSent + inbox + " (-7 Couldn't connect to server)":                     "b.test 0",
		snacSent + inbox + " (-52 Server returned nothing (no headers, no data))": "b.test 0",
		snacSent + inbox + " (599 Timeout)":                                       "b.test 0",
		snacSent + "https://B.test:8443/inbox (202 Accepted)":                     " 202",
		"Jan 02 11:11:51 box snac[812]: " + snacDelivery:                          "b.test 202",
		"2027-01-02T11:11:51+01:00 box snac[812]: " + snacDelivery:                "b.test 202",
		"gotosocial-1  | " + goToSocial(inbox, `"202 Accepted"`):                  "b.test 202",
		"11:09:08 post_message to actor https://b.test/canary 202":                "b.test 202",
		"11:09:08 post_message to actor https://b.test/canary -28":                "b.test 0",
		"11:15:01 output message: requeue " + inbox + " #1":                       "",
		"11:15:01 output message: error " + inbox + " (404 Not Found)":            "",
		goToSocial(inbox, `"400 Bad Request"`):                                    "b.test 400",
		goToSocial(inbox, `"http response: 502 Bad Gateway"`):                     "b.test 502",
		goToSocial(inbox, `"Post "`+inbox+`": dial tcp 192.0.2.1:443: refused"`):  "b.test 0",
		goToSocial("https://own.test/inbox", `"202 Accepted"`):                    "",
		strings.Replace(goToSocial(inbox, `"200 OK"`), "POST", "GET", 1):          "",
		goToSocialHead + `https://push.test/x attempt=1 msg="201 Created"`:        "",

		// A partner chose part of each of these.
		snacSent + "https://evil.test/inbox (500 Error) [" + snacDelivery + "]":                                "evil.test 500",
		snacSent + "https://b.test@evil.test/inbox (202 Accepted)":                                             "evil.test 202",
		snacSent + "https://b.test/inbox (500 Error) [ (-3 URL using bad format)":                              "",
		snacSent + "https://b.test/inbox (500 Error (-3 URL using bad format)":                                 "",
		"11:11:51 [own] new 'Note' x[1]: " + snacDelivery:                                                      "",
		"11:09:08 post_message to actor https://b.test/x 500 400":                                              "",
		"11:11:51 bad signature x | " + snacDelivery:                                                           "",
		goToSocial("https://evil.test/inbox", `"200 OK" url=https://b.test/inbox msg="500 Error"`):             "evil.test 200",
		goToSocial("https://evil.test/inbox", `"Post "x": malformed "http response: 202""`):                    "evil.test 0",
		goToSocial("https://evil.test/?a url=https://b.test/inbox", `"202 Accepted"`):                          "",
		`func=middleware.Logger level=INFO userAgent=` + strconv.Quote(goToSocial(inbox, "202")) + ` msg="OK"`: "",
	} {
		expect.Equal(t, line, deliveryIn(line), want)
	}
}

func FuzzAPartnersAnswerChangesNoDelivery(f *testing.F) {
	f.Add(snacDelivery)
	f.Add(`" url=https://c.test/ msg="202`)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\n", "")
		deliveryIn(text)
		expect.Equal(t, "snac", deliveryIn(snacSent+"https://a.test/inbox (500 Error) ["+text+"]"), "a.test 500")
		expect.Equal(t, "GoToSocial", deliveryIn(goToSocial("https://a.test/inbox", `"403 `+text+`"`)), "a.test 403")
	})
}

// hastyClock lets a second pass at each sleep.
type hastyClock struct{ *lab.Clock }

func (c hastyClock) Sleep(ctx context.Context, _ time.Duration) error {
	c.Advance(time.Second)
	return ctx.Err()
}

func logReaderOf(t *testing.T, events http.HandlerFunc) (*LogReader, *strings.Builder) {
	server := httptest.NewServer(events)
	t.Cleanup(server.Close)
	var said strings.Builder
	return &LogReader{URL: server.URL, Token: "token", Clock: hastyClock{lab.NewClock(time.Unix(0, 0))}, Log: slog.New(slog.NewTextHandler(&said, nil))}, &said
}

func TestReportsWaitOutARestartAndAreRepeatedUnderOneKey(t *testing.T) {
	var mu sync.Mutex
	bodies, failures := map[string]string{}, 0
	reader, said := logReaderOf(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		if bodies[r.Header.Get("Idempotency-Key")] = string(body); len(body) > 0 && failures < 5 {
			failures++
			panic(http.ErrAbortHandler) // It may have been stored.
		}
		fmt.Fprint(w, `{"events":1}`)
	})
	log := strings.Repeat(snacDelivery+"\n", 3) + strings.Repeat("x", longestLogLine) + snacDelivery + "\n" + snacSent + "https://192.0.2.1/inbox (202 Accepted)"
	log += "\n" + snacSent + "https://b.test/inbox (403 Forbidden) [" + strings.Repeat("]", longestLogLine) + " (-3 URL using bad format)"
	expect.NoError(t, reader.Run(t.Context(), strings.NewReader(log)))
	mu.Lock()
	defer mu.Unlock()
	events, err := parseEvents(strings.NewReader(strings.Join(slices.Collect(maps.Values(bodies)), "")), stargazer.Names{Lab: true})
	expect.NoError(t, err)
	expect.Equal(t, "deliveries", len(events), 4)
	expect.Equal(t, "they say that they waited", slices.ContainsFunc(events, func(e Event) bool { return e.Age >= 5*time.Second }), true)
	expect.Contains(t, "what it said", said.String(), "cannot be reached", "takes our reports", "of=snac")
	expect.Equal(t, "it repeats a line", strings.Contains(said.String()+fmt.Sprint(bodies), "canary"), false)
}

func TestTheLogIsReadToItsEndThoughNoReportIsTaken(t *testing.T) {
	reader, said := logReaderOf(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	const lines = mostWaiting + mostAtOnce + 5
	ctx, stop := context.WithCancel(t.Context())
	log, server := io.Pipe()
	ended := make(chan error)
	go func() { ended <- reader.Run(ctx, log) }()
	_, err := io.WriteString(server, strings.Repeat(snacDelivery+"\n", lines))
	expect.NoError(t, err)
	stop()
	expect.NoError(t, server.Close())
	expect.Contains(t, "the error", fmt.Sprint(<-ended), "deliveries were not reported")
	expect.Contains(t, "what it said", said.String(), "STARGAZER_EVENTS_TOKEN is not the same", "were dropped")
}

func TestALogWithNoDeliveryIsCalledSo(t *testing.T) {
	reader, _ := logReaderOf(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"events":0}`) })
	expect.Equal(t, "the error", errors.Is(reader.Run(t.Context(), strings.NewReader("GET /canary 200\n")), ErrNothingRecognised), true)
}
