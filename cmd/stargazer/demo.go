package main

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/demo"
)

func demoCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	listen := flags.String("listen", defaultListen, "the `ADDR` of the page")
	return func(ctx context.Context, _ []string) error {
		p.log = slog.New(troubleOnly{p.log.Handler()})
		if err := p.demo(ctx, *listen); ctx.Err() == nil { // Ctrl-C while it starts is no failure
			return err
		}
		return nil
	}
}

func (p program) demo(ctx context.Context, listen string) error {
	public, err := net.Listen("tcp", listen)
	if err != nil {
		return fmt.Errorf("%w; choose another --listen", err)
	}
	defer public.Close()
	private, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer private.Close()
	dir, err := os.MkdirTemp("", "stargazer-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	publicURL := "http://" + public.Addr().String()
	fmt.Fprintf(p.stdout, "A simulated fediverse is at %s/stargazing (Ctrl-C ends it).\n", publicURL)
	fmt.Fprintf(p.stdout, "Its private side is at http://%s/stargazing\n", private.Addr())
	fmt.Fprintln(p.stdout, "Both answer in a few seconds, once six months of history have been played.")
	world, err := demo.Start(ctx, dir, stargazer.UserAgent(version, publicURL), p.log)
	if err != nil {
		return err
	}
	defer world.Close()
	return service{
		program: p, store: world.Store, visitor: world, seeds: world.Seeds(), public: public, private: private,
		settings: settings{
			publicURL: publicURL, crawl: true, publishExchange: true, lab: world.Network(),
			adminListen: private.Addr().String(), keyDir: world.KeyDir(), eventsToken: rand.Text(),
		},
		located: func() bool { return true }, simulated: true, jobs: []func(context.Context){world.Trade},
	}.run(ctx)
}

// troubleOnly drops the line for each visit, of which the demo makes several a second.
type troubleOnly struct{ slog.Handler }

func (troubleOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
