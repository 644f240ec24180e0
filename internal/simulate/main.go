// Command simulate measures the order of visits and the estimates. It runs the real
// crawler on a simulated clock over a census and its peer lists, and contacts nobody.
//
// Servers in the census always answer, every other name costs a visit, and only
// the servers whose real list is in the folder give one.
//
// Start with main.go. world.go reads the census, orders.go makes the visits,
// directory.go starts from a directory, and replay.go follows a series of censuses.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

var (
	population  = flag.String("population", "", "the `folder` of servers.tsv.gz and peers/HOST.json.gz")
	firstHost   = flag.String("seed", "", "the `host` to start from; by default the one with the longest list")
	directory   = flag.String("directory", "", "start from this `file` instead, which may be anything that --seeds takes, also gzipped")
	namesOnly   = flag.Bool("names-only", false, "with -directory, ignore its sizes")
	orders      = flag.String("lists", "real,shuffled,reversed", "the `orders` in which to serve the lists")
	length      = flag.Int("days", 28, "how many days to simulate")
	misses      = flag.Bool("misses", false, "say where the visits went, and what was not found")
	refusals    = flag.Bool("refusals", false, "let GoToSocial and snac keep out, and take half of the dead names out of DNS")
	series      = flag.String("series", "", "instead, replay the `folder` of DATE.tsv.gz and peers-DATE/HOST.json.gz, and compare the estimates with the truth")
	seeds       = flag.Int("seeds", 20, "with -series or -directory, how many runs estimate the number of servers")
	warmUp      = flag.Int("warm-up", 56, "with -series, the `days` of crawling before the first date on which releases are compared; 0 skips that")
	releaseSeed = flag.Int64("release-seed", 1, "with -series, the seed of the run that compares releases")
	follow      = flag.String("follow", "", "with -series, a `\"software release\"` to print on every date")
	doubts      = flag.Bool("doubts", false, "with -series, instead list whom the rules on false counts hold back; -population adds its census as a last date")
	totalsOnly  = flag.Bool("totals", false, "instead, record the whole census and print its totals")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "simulate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	from, err := readStart()
	if err != nil {
		return err
	}
	if *series != "" {
		return replay(ctx, from)
	}
	real, err := readWorld(filepath.Join(*population, "servers.tsv.gz"), filepath.Join(*population, "peers"))
	if err != nil {
		return err
	}
	if *totalsOnly {
		return printTotals(ctx, real)
	}
	real.refusals = *refusals
	if *directory != "" {
		return startFromDirectory(ctx, real, from)
	}
	seed := cmp.Or(stargazer.Host(*firstHost), real.longestList())
	fmt.Printf("A simulation: %d live servers with %d monthly active accounts, %d lists, one seed (%s).\n",
		len(real.servers), real.active, len(real.lists), seed)
	for order := range strings.SplitSeq(*orders, ",") {
		if listOrders[order] == nil {
			return fmt.Errorf("-lists takes real, shuffled and reversed, not %q", order)
		}
		w := real.inOrder(listOrders[order])
		s, err := newSimulation(ctx, w, lab.NewClock(start), from.orSeedOf(real), 1)
		if err == nil {
			err = s.runUntil(ctx, start.AddDate(0, 0, *length))
		}
		if err != nil {
			return err
		}
		visits, listed := s.visits, slices.Collect(s.Listed)
		printComparison(w, order+" lists", visits, w.plainOrders(seed))
		printRefreshes(w, visits, listed, *length)
		if *misses {
			printMisses(w, visits)
		}
	}
	return nil
}

// baseline is another order of visits, with one or more runs of it.
type baseline struct {
	name string
	runs [][]visit
}

func (w *world) plainOrders(seed stargazer.Host) []baseline {
	first := []stargazer.Host{seed}
	random := baseline{name: "random, mean of 5"}
	for i := range uint64(5) {
		random.runs = append(random.runs, w.walk(first, shuffler(i, 2)))
	}
	return []baseline{{"first in, first out", [][]visit{w.walk(first, listOrders["real"])}}, random, {"oracle", [][]visit{w.walk(first, w.largestFirst)}}}
}

func printComparison(w *world, title string, ours []visit, others []baseline) {
	marks := append(slices.DeleteFunc([]int{1, 7, 28}, func(mark int) bool { return mark >= *length }), *length)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintf(table, "\n%s: servers, %% of active", title)
	for _, mark := range marks {
		fmt.Fprintf(table, "\tday %d", mark)
	}
	for _, order := range append([]baseline{{"Stargazer, with refreshes", [][]visit{ours}}}, others...) {
		fmt.Fprint(table, "\n", order.name)
		for _, mark := range marks {
			var servers, share float64
			for _, visits := range order.runs {
				found, active := w.found(visits, mark)
				servers += float64(found) / float64(len(order.runs))
				share += 100 * float64(active) / float64(w.active) / float64(len(order.runs))
			}
			fmt.Fprintf(table, "\t%6.0f %5.1f%%", servers, share)
		}
	}
	fmt.Fprintln(table)
}
