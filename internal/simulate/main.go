// Command simulate measures the order of visits. It runs the real crawler and
// store on a simulated clock over a census and its peer lists, and contacts nobody.
//
// Servers in the census always answer, every other name costs a visit, and only
// the servers whose real list is in the folder give one.
//
// Start with main.go. world.go reads the census, and orders.go makes the visits.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"example.org/stargazer/stargazer"
)

var (
	population = flag.String("population", "", "the `folder` of servers.tsv.gz and peers/HOST.json.gz")
	firstHost  = flag.String("seed", "", "the `host` to start from; by default the one with the longest list")
	orders     = flag.String("lists", "real,shuffled,reversed", "the `orders` in which to serve the lists")
	length     = flag.Int("days", 28, "how many days to simulate")
	misses     = flag.Bool("misses", false, "say where the visits went, and what was not found")
	totalsOnly = flag.Bool("totals", false, "instead, record the whole census and print its totals")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "simulate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	real, err := readWorld(*population)
	if err != nil {
		return err
	}
	if *totalsOnly {
		return printTotals(ctx, real)
	}
	seed := cmp.Or(stargazer.Host(*firstHost), real.longestList())
	fmt.Printf("A simulation: %d live servers with %d monthly active accounts, %d lists, one seed (%s).\n",
		len(real.servers), real.active, len(real.lists), seed)
	for order := range strings.SplitSeq(*orders, ",") {
		if listOrders[order] == nil {
			return fmt.Errorf("-lists takes real, shuffled and reversed, not %q", order)
		}
		w := real.inOrder(listOrders[order])
		visits, listed, err := crawlWorld(ctx, w, seed, *length)
		if err != nil {
			return err
		}
		printComparison(w, order, seed, *length, visits)
		printRefreshes(w, visits, listed, *length)
		if *misses {
			printMisses(w, visits)
		}
	}
	return nil
}

func printComparison(w *world, order string, seed stargazer.Host, days int, ours []visit) {
	marks := append(slices.DeleteFunc([]int{1, 7, 28}, func(mark int) bool { return mark >= days }), days)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintf(table, "\n%s lists: servers, %% of active", order)
	for _, mark := range marks {
		fmt.Fprintf(table, "\tday %d", mark)
	}
	row := func(name string, runs ...[]visit) {
		fmt.Fprint(table, "\n", name)
		for _, mark := range marks {
			var servers, share float64
			for _, visits := range runs {
				found, active := w.found(visits, mark)
				servers += float64(found) / float64(len(runs))
				share += 100 * float64(active) / float64(w.active) / float64(len(runs))
			}
			fmt.Fprintf(table, "\t%6.0f %5.1f%%", servers, share)
		}
	}
	row("Stargazer, with refreshes", ours)
	row("first in, first out", w.walk(seed, days, listOrders["real"]))
	var random [][]visit
	for i := range uint64(5) {
		random = append(random, w.walk(seed, days, shuffler(i, 2)))
	}
	row("random, mean of 5", random...)
	row("oracle", w.walk(seed, days, w.largestFirst))
	fmt.Fprintln(table)
}
