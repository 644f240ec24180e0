package main

import (
	"context"
	"flag"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/store"
)

// keepTime stores the time each minute, and logs what is wrong with the clock. While
// the clock is not believed it looks each second, so that no wait lasts longer than it must.
func (s service) keepTime(ctx context.Context) {
	clock := s.store.Clock()
	var told stargazer.ClockState
	for stored := clock.Steady(); ; {
		if told.Held() || clock.Steady()-stored >= time.Minute {
			_ = s.store.KeepTime(ctx) // The crawl and the pages report a database that fails.
			stored = clock.Steady()
		}
		state := s.store.ClockState()
		switch {
		case state.Jumped && !told.Jumped:
			s.log.Warn("the clock has jumped forward, or the service was stopped; visits wait until the new time has held", "for", stargazer.JumpWait)
		case state.FarBehind() && !told.FarBehind():
			s.log.Warn(notice.OfClock(state, clock.Now()).Words)
		case told.Held() && !state.Held():
			s.log.Info("the clock is believed again")
		}
		if told = state; clock.Sleep(ctx, time.Second) != nil {
			return
		}
	}
}

func rewindCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	var db database
	db.declare(flags)
	yes := flags.Bool("yes", false, "make the changes; without it, they are only listed")
	return func(ctx context.Context, _ []string) error {
		s, err := db.openExisting(ctx)
		if err != nil {
			return err
		}
		defer s.Close()
		act := s.Future
		if *yes {
			act = s.Rewind
		}
		future, err := act(ctx)
		if err == nil {
			p.printFuture(future, *yes)
		}
		return err
	}
}

func (p program) printFuture(f store.Future, rewound bool) {
	const layout = "Monday, 2 January 2006, 15:04 UTC"
	fmt.Fprintf(p.stdout, "The clock says %s (%s).\n", f.Clock.Format(layout), stargazer.DayOf(f.Clock))
	if f.Latest.IsZero() {
		fmt.Fprintln(p.stdout, "No stored time lies in the future, so there is nothing to rewind.")
		return
	}
	is, are, will := "is", "would be", "would"
	if rewound {
		is, are, will = "was", "were", "will"
	}
	fmt.Fprintf(p.stdout, "The latest stored time %s %s.\n", is, f.Latest.Format(layout))
	fmt.Fprintf(p.stdout, "These rows from the future %s dated today:\n", are)
	fmt.Fprintf(p.stdout, "  visits:           %d (each of their servers %s start a new week)\n", f.Visits, will)
	fmt.Fprintf(p.stdout, "  snapshots:        %d\n", f.Snapshots)
	fmt.Fprintf(p.stdout, "  days of exchange: %d (their deliveries are added to today's)\n", f.ExchangeDays)
	fmt.Fprintf(p.stdout, "  notices:          %d\n", f.Notices)
	fmt.Fprintf(p.stdout, "  daily estimates:  %d (only the latest is kept)\n", f.Surveys)
	if !rewound {
		fmt.Fprintln(p.stdout, "Nothing was changed. If the clock is wrong, set it right: the service then goes on by itself.")
		fmt.Fprintln(p.stdout, "If the clock is right, make a backup and run this again with --yes. The old dates cannot be brought back.")
	}
}
