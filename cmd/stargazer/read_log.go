package main

import (
	"context"
	"flag"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
)

func readLogCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	to := flags.String("to", "", "the `URL` of the private side, such as http://127.0.0.1:8081")
	return func(ctx context.Context, _ []string) error {
		token := strings.TrimSpace(p.getenv("STARGAZER_EVENTS_TOKEN"))
		switch {
		case !isWebURL(*to):
			return usagef("--to must be the address of the private side, such as http://127.0.0.1:8081")
		case token == "":
			return usagef("set STARGAZER_EVENTS_TOKEN to the token that the service has")
		}
		reader := exchange.LogReader{
			URL: strings.TrimSuffix(strings.TrimRight(*to, "/"), "/events") + "/events", Token: token, Clock: stargazer.SystemClock{}, Log: p.log,
		}
		return reader.Run(ctx, p.stdin)
	}
}
