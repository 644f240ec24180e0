package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func TestTheRecipesTurnPartnersIntoListsForMastodon(t *testing.T) {
	t.Parallel()
	need.Program(t, "jq")
	need.Program(t, "curl")
	w := newWorld(t, storetest.SQLite)
	db := w.database()
	db.Clock.Set(time.Now().Add(-9 * 24 * time.Hour))
	closed, blocks := storetest.Described("social.closed.test", 500), storetest.Described("social.blocks.test", 500)
	closed.OwnDomain, blocks.OwnDomain = "closed.test", "blocks.test"
	_, err := db.AddExchange(t.Context(), traffic.Tally{Day: stargazer.DayOf(db.Clock.Now()), Traffic: map[stargazer.Host]*traffic.Traffic{
		"closed.test": {Received: stargazer.Counts[traffic.ActivityType]{"Create": 1}},
		"blocks.test": {Received: stargazer.Counts[traffic.ActivityType]{"Create": 1}},
	}})
	db.Must(err)
	for _, report := range []stargazer.Report{
		closed, blocks, storetest.Described("just-down.test", 500),
		{Host: closed.Host, Outcome: stargazer.Ended}, {Host: "just-down.test", Outcome: stargazer.Ended},
	} {
		db.Visit(report)
	}
	s := w.counting("--public-url", "")
	s.report(`{"direction": "out", "host": "just-down.test", "status": 202}` + "\n" + strings.Repeat(`{"direction": "out", "host": "social.closed.test", "status": 0}
		{"direction": "out", "host": "just-down.test", "status": 0}
		{"direction": "out", "host": "social.blocks.test", "status": 403}
		{"direction": "out", "host": "fine.test", "status": 202}`+"\n", 20))
	recipe := func(first, file string) string {
		cmd := exec.Command("sh", "-ec", manualBlock(t, "partners.md", first, map[string]string{manualPrivate: s.url})+"cat "+file)
		cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}
		return start(t, cmd).succeeds().stdout.String()
	}
	expect.Equal(t, "the blocks", recipe("# Block", "blocks.csv"),
		"#domain,#severity,#reject_media,#reject_reports,#public_comment,#obfuscate\nsocial.blocks.test,suspend,false,false,,false\nblocks.test,suspend,false,false,,false\n")
	expect.Equal(t, "the domains to purge", recipe("# Purge", "purge.txt"), "social.closed.test\nclosed.test\n")
}
