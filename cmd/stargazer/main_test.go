package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
)

// try runs the program in an empty folder. Its context has ended, so a mistake
// that slips through starts nothing.
func try(t *testing.T, line string, env map[string]string) (stdout string, err error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("notes.txt", []byte("# nothing yet\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out strings.Builder
	p := program{stdout: &out, log: slog.New(slog.DiscardHandler), getenv: func(name string) string { return env[name] }}
	err = p.run(ctx, strings.Fields(line))
	return out.String(), err
}

func expectMistake(t *testing.T, err error, cause, mend string) {
	t.Helper()
	if !errors.As(err, &usageError{}) {
		t.Fatalf("got %v, want a usage error", err)
	}
	if text := err.Error(); !strings.Contains(text, cause) || !strings.Contains(text, mend) || strings.Contains(text, "\n") {
		t.Errorf("got %q, want one line with %q and %q", text, cause, mend)
	}
	if made, _ := os.ReadDir("."); len(made) != 1 {
		t.Errorf("the refused command left files: %v", made)
	}
}

func TestAMistakeNamesItsCauseAndItsMend(t *testing.T) {
	for _, c := range []struct{ line, cause, mend string }{
		{"crawl", `"crawl" is not a command`, "--help"},
		{"serve --sede a.example", "not defined: --sede", "stargazer serve --help"},
		{"serve --seed", "needs an argument: --seed", "--help"},
		{"serve a.example", `not "a.example"`, "only flags"},
		{"serve --crawl=maybe", `"maybe" for --crawl`, "--help"},
		{"serve --crawl", "--crawl needs", "--public-url"},
		{"serve --public-url stargazer.example", "--public-url", "https://stargazer.example"},
		{"serve --public-url https://me:secret@stargazer.example", "--public-url", "no query or password"},
		{"serve --public-url https://stargazer.example/stargazing/", "--public-url", "must not end in /stargazing"},
		{"serve --pace 59s", "--pace 59s is faster", "1m or more"},
		{"serve --revisit 167h", "--revisit 167h", "168h or more"},
		{"serve --revisit 7d", `"7d"`, "168h"},
		{"serve --listen=", "--listen", "127.0.0.1:8080"},
		{"serve --tap-listen :4000 --tap-upstream http://localhost:4000", "the tap itself", "own address"},
		{"serve --revisit 9000h", "--revisit", "8760h"},
		{"serve --lab 127.0.0.0/8 --pace 0s", "--pace", "1ms"},
		{"serve --lab 127.0.0.1", "--lab", "127.0.0.0/8"},
		{"serve --lab 192.0.2.0/24", "--lab", "loopback or private"},
		{"serve --lab-port 8443", "--lab-port", "needs --lab"},
		{"serve --lab 127.0.0.0/8 --lab-port 70000", "--lab-port", "between 1 and 65535"},
		{"serve --resolver 127.0.0.1", "--resolver", "127.0.0.1:53"},
		{"serve --seed a..example", `--seed "a..example"`, "host name"},
		{"serve --seed a.test", `--seed "a.test"`, "public name"},
		{"serve --seeds absent.txt", "--seeds", "no such file"},
		{"serve --seeds notes.txt", "--seeds notes.txt: it names no host", "one a line"},
		{"serve --geo absent.mmdb", "--geo", "no such file"},
		{"serve --geo notes.txt", "--geo", ".mmdb"},
		{"serve --geo-url mirror.example", "--geo-url", "https://mirror.example"},
		{"serve --tap-listen 127.0.0.1:0", "the tap needs", "--tap-upstream"},
		{"serve --tap-listen 127.0.0.1:0 --tap-upstream http://a.example/inbox", "--tap-upstream", "no path"},
		{"serve --tap-listen 127.0.0.1:0 --tap-upstream http://a.example --key-dir stargazer-data/keys", "every copy of the data", "outside --data"},
		{"demo --crawl", "not defined: --crawl", "stargazer demo --help"},
		{"export --table exchange", "not in the public export", "--publish-exchange"},
		{"export --table exchange --publish-exchange", "no database", "--data"},
		{"forget", "stargazer forget", "HOST"},
		{"forget a.example b..example", `nothing was changed: "b..example"`, "host name"},
		{"forget a.example", "no database in stargazer-data", "--data or --database-url"},
		{"forget a.example --data .", "no database in .", "--data or --database-url"},
	} {
		t.Run(c.line, func(t *testing.T) {
			_, err := try(t, c.line, nil)
			expectMistake(t, err, c.cause, c.mend)
		})
	}
}

func TestTheEnvironmentIsCheckedLikeFlags(t *testing.T) {
	for _, c := range []struct{ name, value, cause, mend string }{
		{"STARGAZER_PACE", "1s", "--pace 1s is faster", "1m or more"},
		{"STARGAZER_CRAWL", "maybe", `"maybe" for STARGAZER_CRAWL`, "--help"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := try(t, "serve", map[string]string{c.name: c.value})
			expectMistake(t, err, c.cause, c.mend)
		})
	}
}

func TestHelp(t *testing.T) {
	for line, want := range map[string]string{
		"--help":       "stargazer forget HOST...",
		"--version":    "stargazer " + version + "\n",
		"serve --help": "(default " + defaultListen + ")",
		"forget -h":    "--undo",
	} {
		if got, err := try(t, line, nil); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %q and %v, want %q in it", line, got, err, want)
		}
	}
}
