package request

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.org/stargazer/stargazer/census"
)

func TestABusyCensusAsksTheClientToComeBack(t *testing.T) {
	t.Parallel()
	got := httptest.NewRecorder()
	busy := func(http.ResponseWriter, *http.Request) error { return census.ErrBusy }
	Serve(slog.Default(), busy, func(w http.ResponseWriter, _ *http.Request, refused *Refusal) error {
		Send(w, refused.Status, "text/plain", []byte(refused.Message))
		return nil
	})(got, httptest.NewRequest(http.MethodGet, "/", nil))
	if got.Code != http.StatusServiceUnavailable || got.Header().Get("Retry-After") != "5" || !strings.Contains(got.Body.String(), "too many past dates") {
		t.Errorf("status %d, headers %v: %s", got.Code, got.Header(), got.Body)
	}
}
