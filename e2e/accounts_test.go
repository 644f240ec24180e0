package e2e

import (
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestExchangeKeepsNoAccountPathOrAddress(t *testing.T) {
	t.Parallel()
	const actor, forwarded = "https://north.test/users/" + lab.Canary, "198.51.100.77"
	own := net.IPv4(127, 77, 66, 55) // unlike the service's, which it logs
	probe, err := net.ListenTCP("tcp", &net.TCPAddr{IP: own})
	if err != nil {
		need.Missing(t, "the whole of 127.0.0.0/8 on loopback")
	}
	expect.NoError(t, probe.Close())
	sender := &http.Client{Timeout: patience, Transport: &http.Transport{
		DisableKeepAlives: true, DialContext: (&net.Dialer{LocalAddr: &net.TCPAddr{IP: own}}).DialContext,
	}}
	onEachEngine(t, func(t *testing.T, w *world) {
		var said string
		for upstream, status := range map[string]int{accepting(t): http.StatusAccepted, breaking(t): http.StatusBadGateway} {
			s := w.tapping(upstream)
			for _, keyID := range []string{actor + "#main-key", "acct:" + lab.Canary + "@north.test", lab.Canary, "https://" + forwarded + "/key"} {
				request := claimed(t, s.urlOf("tap")+"/users/"+lab.Canary+"/inbox", actor)
				request.Header.Set("Signature", `keyId="`+keyID+`"`)
				request.Header.Set("X-Forwarded-For", forwarded)
				expect.Equal(t, "the answer", statusOf(sender, request), status)
			}
			expect.Equal(t, "an event", s.report(`{"direction": "in", "host": "`+actor+`", "actor": "`+actor+`", "type": "`+lab.Canary+`", "status": 202}`), http.StatusOK)
			expect.Equal(t, "a bad event", s.report(`{"direction": "in", "host": "`+lab.Canary+`@north.test", "status": 202}`), http.StatusBadRequest)
			s.stop()
			said += s.output()
		}
		s := w.counting()
		expect.Equal(t, "north.test", s.today(6).row("north.test"), "1 [{Like 2 0} {other 2 0}] []")
		said += s.page("/api/v1/exchange") + s.page("/stargazing")
		s.kill() // which leaves SQLite's log to be searched too

		stored := w.stored()
		expect.Contains(t, "the database", stored, "north.test")
		expect.Contains(t, "the log", said, "the tap cannot deliver")
		lacks(t, "the database", stored, lab.Canary, "main-key", forwarded, own.String(), eventsToken)
		lacks(t, "the log and the answers", said, lab.Canary, "main-key", forwarded, own.String(), eventsToken)
	})
}

func TestTheDayKeyIsPrivateApartFromTheDataAndGoneAfterItsDay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	dir := filepath.Join(w.home, "cache", "stargazer")
	if runtime.GOOS == "darwin" {
		dir = filepath.Join(w.home, "Library", "Caches", "stargazer")
	}
	s := w.counting()
	expect.Equal(t, "the answer", s.report(`{"direction": "in", "host": "north.test", "actor": "a", "status": 202}`), http.StatusOK)
	s.stop()

	today := stargazer.DayOf(time.Now())
	file := filepath.Join(dir, string(today)+".key")
	info, err := os.Stat(file)
	expect.NoError(t, err)
	expect.Equal(t, "the mode", info.Mode(), 0o600)
	key, err := os.ReadFile(file)
	expect.NoError(t, err)

	old := filepath.Join(dir, string(today.Plus(-1))+".key")
	expect.NoError(t, os.Rename(file, old))
	w.env = append(w.env, "STARGAZER_EVENTS_TOKEN=") // even a start that counts nothing destroys it
	w.serve().stop()
	_, err = os.Stat(old)
	expect.Equal(t, "yesterday's key is gone", errors.Is(err, fs.ErrNotExist), true)
	expect.Equal(t, "a file or the log holds the key", strings.Contains(w.stored()+s.output(), string(key)), false)
}
