package main

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/demo"
)

func demoCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	listen := flags.String("listen", defaultListen, "the `ADDR` of the page")
	return func(ctx context.Context, _ []string) error {
		listener, err := net.Listen("tcp", *listen)
		if err != nil {
			return fmt.Errorf("%w; choose another --listen", err)
		}
		defer listener.Close()
		dir, err := os.MkdirTemp("", "stargazer-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		publicURL := "http://" + listener.Addr().String()
		fmt.Fprintf(p.stdout, "A simulated fediverse is at %s/stargazing (Ctrl-C ends it).\n", publicURL)
		world, err := demo.Start(ctx, dir, stargazer.UserAgent(version, publicURL))
		if err != nil {
			return err
		}
		defer world.Close()
		return service{
			program: p, store: world.Store, visitor: world, seeds: world.Seeds(), public: listener,
			settings: settings{publicURL: publicURL, crawl: true, lab: world.Network(), keyDir: filepath.Join(dir, "keys")},
			located:  func() bool { return true }, simulated: true,
		}.run(ctx)
	}
}
