package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer/store/storetest"
)

// partnerInboxes answers as each host's name says, and returns its port.
func partnerInboxes(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.Header.Get("Traceparent") != "" || r.Header.Get("Signature") == "" {
			t.Errorf("a delivery has the headers %v", r.Header)
		}
		switch r.Host {
		case "accepts.test":
			w.WriteHeader(http.StatusAccepted)
		case "refuses.test":
			http.Error(w, "canary-sender is blocked", http.StatusForbidden)
		default:
			<-r.Context().Done()
		}
	}))
	t.Cleanup(server.Close)
	return server.URL[strings.LastIndex(server.URL, ":")+1:]
}

// fedifyDelivers has Fedify deliver three times to each host, traced as the manual says.
func fedifyDelivers(t *testing.T, s *service, env []string, hosts ...string) (outcomes string) {
	t.Helper()
	node := need.Program(t, "node")
	if _, err := os.Stat("testdata/node_modules/@opentelemetry/sdk-trace-node"); err != nil {
		need.Missing(t, "OpenTelemetry: run npm ci --ignore-scripts in e2e/testdata")
	}
	script := manualBlock(t, "traces.md", "import", nil) + `await import("./outbox.js"); await provider.shutdown();`
	cmd := exec.Command(node, "--input-type=module", "-e", script, partnerInboxes(t))
	for _, host := range hosts {
		cmd.Args = append(cmd.Args, "https://"+host+"/users/canary-reader/inbox", "https://"+host+"/inbox?token=canary-secret", "https://"+host+"/inbox")
	}
	variables := manualBlock(t, guide, "OTEL_", map[string]string{manualPrivate: s.url})
	for line := range strings.Lines(strings.Replace(variables, "TOKEN", eventsToken, 1)) {
		if line[0] != '#' {
			env = append(env, strings.TrimSpace(line))
		}
	}
	cmd.Dir, cmd.Env = "testdata", env
	return strings.Join(strings.Fields(start(t, cmd).succeeds().stdout.String()), " ")
}

func TestFedifysTracesShowWhichPartnersFailAndLeaveNoSecret(t *testing.T) {
	t.Parallel()
	for name, env := range map[string][]string{
		"as the manual says": nil,
		"a span a batch":     {"OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1"},
		"with fetch traced":  {"OTEL_BSP_MAX_EXPORT_BATCH_SIZE=2", "OTEL_EXPORTER_OTLP_COMPRESSION=gzip", "TRACE_FETCH=yes"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, storetest.SQLite)
			s := w.counting()
			expect.Equal(t, "the outcomes", fedifyDelivers(t, s, env, "accepts.test", "refuses.test", "hangs.test", "expired.test"),
				"sent sent sent"+strings.Repeat(" failed", 9))
			day := s.today(12)
			expect.Equal(t, "expired.test", day.row("expired.test"), "0 [{Follow 0 3}] [{no_answer 3}]")
			expect.Equal(t, "accepts.test", day.row("accepts.test"), "0 [{Follow 0 3}] []")
			expect.Equal(t, "refuses.test", day.row("refuses.test"), "0 [{Follow 0 3}] [{refused 3}]")
			expect.Equal(t, "hangs.test", day.row("hangs.test"), "0 [{Follow 0 3}] [{no_answer 3}]")

			var list struct {
				Partners []struct {
					Host         string
					Sent, Failed int
				}
			}
			s.until("the partners to show every delivery", func() bool {
				expect.NoError(t, json.Unmarshal([]byte(s.page("/api/v1/partners")), &list))
				sent := 0
				for _, partner := range list.Partners {
					sent += partner.Sent
				}
				return sent == 12
			})
			expect.Contains(t, "the partners", fmt.Sprint(list.Partners), "{accepts.test 3 0}", "{refuses.test 3 3}", "{hangs.test 3 3}")
			page := s.page("/partners")
			expect.Contains(t, "the page", page, "accepts.test", "refuses.test", "hangs.test")
			answers := page + s.page("/api/v1/partners") + s.page("/api/v1/exchange") + s.page("/metrics")
			s.stop()
			lacks(t, "the answers, the log and the database", answers+s.output()+w.stored(), "canary", eventsToken)
		})
	}
}
