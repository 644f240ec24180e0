package main

import (
	"flag"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func parseServe(t *testing.T, line string, env map[string]string) (s settings, arguments []string) {
	t.Helper()
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	s.declare(flags)
	arguments, err := parse(flags, strings.Fields(line), func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	return s, arguments
}

func TestTheEnvironmentSetsWhatFlagsSet(t *testing.T) {
	want, _ := parseServe(t, "--crawl --public-url https://o.example --seed a.example --seed b.example --pace 2m --lab 127.0.0.0/8 --lab-port 8443", nil)
	got, _ := parseServe(t, "", map[string]string{
		"STARGAZER_CRAWL": "true", "STARGAZER_PUBLIC_URL": "https://o.example", "STARGAZER_SEED": "a.example, b.example",
		"STARGAZER_PACE": "2m", "STARGAZER_LAB": "127.0.0.0/8", "STARGAZER_LAB_PORT": "8443",
	})
	if !got.crawl || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAFlagBeatsTheEnvironment(t *testing.T) {
	s, _ := parseServe(t, "--crawl=false --seed a.example", map[string]string{"STARGAZER_CRAWL": "true", "STARGAZER_SEED": "b.example"})
	if s.crawl || s.seeds.String() != "a.example" {
		t.Errorf("got crawl %v and seeds %v", s.crawl, s.seeds)
	}
}

func TestFlagsMayFollowArguments(t *testing.T) {
	s, arguments := parseServe(t, "a.example --data here b.example", nil)
	if s.dir != "here" || !slices.Equal(arguments, []string{"a.example", "b.example"}) {
		t.Errorf("got data %q and arguments %q", s.dir, arguments)
	}
}

func TestTheManualNamesEveryFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/running.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range commands {
		flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
		c.prepare(program{}, flags)
		flags.VisitAll(func(f *flag.Flag) {
			if !regexp.MustCompile("--" + f.Name + `[^a-z-]`).Match(manual) {
				t.Errorf("docs/running.md lacks %s --%s", c.name, f.Name)
			}
		})
	}
}
