// Command stargazer is a fediverse observatory: it keeps statistics about
// servers, never people.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"example.org/stargazer/stargazer"
)

// version is replaced by release builds.
var version = "0.3.0"

// A program is one run's surroundings, so that tests can start it whole.
type program struct {
	stdin  io.Reader
	stdout io.Writer
	log    *slog.Logger
	getenv func(string) string
}

type command struct {
	name, arguments, summary string
	// prepare declares the command's flags, and returns what runs it.
	prepare func(program, *flag.FlagSet) func(context.Context, []string) error
}

var commands = []command{
	{"serve", "", "run the observatory", serveCommand},
	{"demo", "", "run it on a simulated fediverse, with no network", demoCommand},
	{"forget", "HOST...", "erase servers and never visit them again", forgetCommand},
	{"doubt", "HOST...", "keep servers' counts out of the totals, whatever they report", rulingCommand(stargazer.Doubted)},
	{"trust", "HOST...", "believe servers' counts, whatever they report", rulingCommand(stargazer.Trusted)},
	{"unfeature", "HOST...", "keep servers counted, but never put their names forward", hostsCommand("let the site put the names forward again", program.unfeature)},
	{"read-log", "", "report the deliveries in the log of GoToSocial or snac, read from standard input", readLogCommand},
	{"export", "", "write a public table to standard output", exportCommand},
	{"backup", "FILE", "write a consistent copy of the database", backupCommand},
	{"restore", "FILE", "replace the database with a backup", restoreCommand},
	{"rewind", "", "take back the times that a wrong clock left in the future", rewindCommand},
}

// usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	p := program{stdin: os.Stdin, stdout: os.Stdout, log: slog.New(slog.NewTextHandler(os.Stderr, nil)), getenv: os.Getenv}
	if err := p.run(ctx, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "stargazer:", strings.Join(strings.Fields(err.Error()), " "))
		if errors.As(err, &usageError{}) {
			os.Exit(2)
		}
		os.Exit(1)
	}
}

func (p program) run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		p.usage()
		return usagef("name a command")
	}
	switch strings.TrimLeft(args[0], "-") {
	case "help", "h":
		p.usage()
		return nil
	case "version":
		_, err := fmt.Fprintln(p.stdout, "stargazer", version)
		return err
	}
	at := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if at < 0 {
		return usagef("%q is not a command; stargazer --help lists them", args[0])
	}
	c := commands[at]
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	run := c.prepare(p, flags)
	arguments, err := parse(flags, args[1:], p.getenv)
	switch {
	case errors.Is(err, flag.ErrHelp):
		p.commandUsage(c, flags)
		return nil
	case err != nil:
		return usageError{err}
	case c.arguments == "" && len(arguments) > 0:
		return usagef("%s takes only flags, not %q; see stargazer %[1]s --help", c.name, arguments[0])
	case c.arguments != "" && len(arguments) == 0 && c.name != "forget": // It has --from.
		return usagef("use: stargazer %s %s", c.name, c.arguments)
	}
	return run(ctx, arguments)
}

func (p program) usage() {
	fmt.Fprint(p.stdout, "Stargazer keeps statistics about fediverse servers, never people.\n\n")
	for _, c := range commands {
		fmt.Fprintf(p.stdout, "  stargazer %-18s %s\n", c.name+" "+c.arguments, c.summary)
	}
	fmt.Fprint(p.stdout, "  stargazer --version\n\nstargazer COMMAND --help lists a command's flags.\n")
}

func (p program) commandUsage(c command, flags *flag.FlagSet) {
	fmt.Fprintf(p.stdout, "stargazer %s: %s\n\n", strings.TrimSpace(c.name+" "+c.arguments), c.summary)
	flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "0" {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(p.stdout, "  --%-20s %s\n", f.Name+" "+value, usage)
	})
	fmt.Fprint(p.stdout, "\nEach flag can be set in the environment too: --database-url as STARGAZER_DATABASE_URL.\n")
}
