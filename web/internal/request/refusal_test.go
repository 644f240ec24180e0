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
	refused := RefusalFor(slog.Default(), got, httptest.NewRequest(http.MethodGet, "/", nil), census.ErrBusy)
	if refused.Status != http.StatusServiceUnavailable || got.Header().Get("Retry-After") != "5" || !strings.Contains(refused.Message, "too many past dates") {
		t.Errorf("%+v, with the headers %v", refused, got.Header())
	}
}
