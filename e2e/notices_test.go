package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestAFailingPartnerIsToldOnceAndOnlyToTheAdmin(t *testing.T) {
	t.Parallel()
	var told transcript
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&told, r.Body) }))
	defer chat.Close()
	w := newWorld(t, storetest.SQLite)
	s := w.counting("--notify-url", chat.URL+"/hooks/HOOK-SECRET")
	s.report(strings.Repeat(`{"direction": "out", "host": "dead.test", "status": 0}`+"\n", 10))
	s.until("the notice", func() bool {
		return strings.Contains(told.String(), `{"text":"Stargazer: Most deliveries to dead.test have failed`)
	})
	expect.Contains(t, "the private page", s.page("/stargazing"), "Most deliveries to dead.test")
	lacks(t, "the public page", (&service{process: s.process, url: s.urlOf("public")}).page("/stargazing"), "dead.test")
	s.stop()
	lacks(t, "the log", s.log(), "HOOK-SECRET")

	s = w.counting("--notify-url", chat.URL)
	s.report(strings.Repeat(`{"direction": "out", "host": "dead.test", "status": 202}`+"\n", 3))
	s.until("the recovery", func() bool { return strings.Contains(told.String(), "succeed again") })
	expect.Equal(t, "notices of the failure", strings.Count(told.String(), "have failed"), 1)
}
