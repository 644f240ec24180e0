package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// runManual runs a block of the events page against s, followed by more code.
func runManual(t *testing.T, s *service, block, more string, interpreter ...string) (output string) {
	t.Helper()
	script := manualBlock(t, "events.md", block, map[string]string{manualPrivate: s.url}) + more
	cmd := exec.Command(need.Program(t, interpreter[0]), append(interpreter[1:], script)...)
	cmd.Env = []string{"STARGAZER_EVENTS_TOKEN=" + eventsToken, "PATH=" + os.Getenv("PATH")}
	return start(t, cmd).succeeds().stdout.String()
}

func TestTheManualsRequestCountsOnceHoweverOftenItIsSent(t *testing.T) {
	t.Parallel()
	need.Program(t, "curl")
	onEachEngine(t, func(t *testing.T, w *world) {
		for _, answer := range []string{`{"events":2}`, `{"events":0,"repeated":true}`} {
			s := w.counting()
			expect.Equal(t, "the answer", runManual(t, s, "curl", "", "sh", "-c"), answer+"\n")
			s.kill()
		}
		day := w.counting().today(2)
		expect.Equal(t, "the row", day.row("social.example"), "1 [{Create 1 0} {Follow 0 1}] [{no_answer 1}]")
		expect.Equal(t, "the mean time", day.MeanDurationMS, 10000)
	})
}

func TestTheManualsWrapperReportsDeliveriesAndNeverFailsThem(t *testing.T) {
	t.Parallel()
	const deliveries = `
		const answers = (status) => () => new Promise((done) => setTimeout(done, 50, new Response(null, { status })));
		for (const send of [answers(202), answers(410), () => Promise.reject(new Error("timeout"))]) {
			const outcome = deliver("https://north.test/inbox", { type: "Create" }, send);
			console.log(await outcome.then((response) => response.status, (error) => error.message));
		}`
	const outcomes = "202\n410\ntimeout\n"
	run := func(s *service) string {
		return runManual(t, s, "async function", deliveries, "node", "--input-type=module", "-e")
	}
	s := newWorld(t, storetest.SQLite).counting()
	expect.Equal(t, "the outcomes", run(s), outcomes)
	day := s.today(3)
	expect.Equal(t, "the row", day.row("north.test"), "0 [{Create 0 3}] [{gone 1} {no_answer 1}]")
	expect.Equal(t, "the deliveries were timed", day.MeanDurationMS >= 25, true)
	expect.Equal(t, "the outcomes when reports fail", run(&service{url: breaking(t)}), outcomes)
}

func TestTheManualNamesEveryTypeAndFailure(t *testing.T) {
	t.Parallel()
	page := manualPage(t, "events.md") + manualPage(t, "tap.md")
	for _, kind := range traffic.ActivityTypes {
		expect.Contains(t, "the page", page, fmt.Sprintf("`%s`", kind))
	}
	for status := range 1000 {
		if row := fmt.Sprintf("| `%s` |", traffic.FailureOf(status)); !strings.Contains(page, row) {
			t.Fatalf("the page lacks %s", row)
		}
	}
}
