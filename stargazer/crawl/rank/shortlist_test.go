package rank_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl/rank"
	"example.org/stargazer/stargazer/queue"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// waitingNames holds the waiting names. Those with "dead" in them fail, and those with
// "big" are large servers.
type waitingNames struct {
	*rank.Shortlist
	waiting []queue.Evidence
	next    int
}

func newQueue(list []stargazer.Host) *waitingNames {
	q := &waitingNames{Shortlist: rank.New(nil)}
	q.takeIn("seed.test", list)
	return q
}

func (q *waitingNames) takeIn(from stargazer.Host, list []stargazer.Host) {
	source, known := queue.SourceOf(from), map[stargazer.Host]int{}
	for i, name := range q.waiting {
		known[name.Host] = i
	}
	for i, host := range list {
		mention := queue.Mention{Source: source, Place: i * stargazer.Places / len(list)}
		at, again := known[host]
		if !again {
			at, q.waiting = len(q.waiting), append(q.waiting, queue.Evidence{Host: host, First: mention, Siblings: 1})
		}
		name := &q.waiting[at]
		name.Voters, name.Latest, name.PlaceSum = name.Voters|source.Vote(), mention, name.PlaceSum+mention.Place
	}
	// The order in which names are read must give nothing away.
	shuffled(q.waiting)
}

// visit visits the best name so many times, reading 400 more before each as the
// crawler does. It returns how many of the visited names hold the text.
func (q *waitingNames) visit(visits int, text string) (count int) {
	for range visits {
		page := q.waiting[q.next:min(q.next+400, len(q.waiting))]
		q.Update(page, now)
		best := q.Best(1, nil)[0]
		report := stargazer.Report{Host: best.Host, Outcome: stargazer.Described}
		switch {
		case strings.Contains(string(best.Host), "dead"):
			report.Outcome = stargazer.Failed
		case strings.Contains(string(best.Host), "big"):
			report.Description = stargazer.Description{Software: "mastodon", Accounts: stargazer.CountOf(5000), MonthlyActive: stargazer.CountOf(500)}
		}
		q.Learn(best, report)
		q.waiting = slices.DeleteFunc(q.waiting, func(name queue.Evidence) bool { return name.Host == best.Host })
		if q.next += len(page); q.next >= len(q.waiting) {
			q.next = 0
		}
		if strings.Contains(string(best.Host), text) {
			count++
		}
	}
	return count
}

func numbered(format string, n int) []stargazer.Host {
	hosts := make([]stargazer.Host, n)
	for i := range hosts {
		hosts[i] = stargazer.Host(fmt.Sprintf(format, i))
	}
	return hosts
}

// mixed hides who is alive behind names that all look alike to the model.
func mixed(live, dead int) []stargazer.Host {
	return slices.Concat(numbered("any-dead%d.test", dead), numbered("any-live%d.test", live))
}

func shuffled[T any](list []T) []T {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func TestTheRichEndOfAListIsLearntWhicheverItIs(t *testing.T) {
	t.Parallel()
	for _, reverse := range []bool{false, true} {
		list := mixed(300, 1200)
		if reverse {
			slices.Reverse(list)
		}
		q := newQueue(list)
		q.visit(200, "")
		q.Shortlist = rank.New(q.Unsaved(200))
		if got := q.visit(20, "live"); got < 18 {
			t.Errorf("reversed %t: %d of 20 visits after a restart found a server; chance would give 2", reverse, got)
		}
	}
}

func TestNamesThatMoreDomainsListGoFirstOnceThatPays(t *testing.T) {
	t.Parallel()
	q := newQueue(shuffled(mixed(200, 1300)))
	q.takeIn("second.test", shuffled(mixed(200, 20)))
	if got := q.visit(100, "live"); got < 75 {
		t.Errorf("%d of 100 visits found a server; chance would give 13", got)
	}
}

func TestTheSpellingOfLargeServersIsLearnt(t *testing.T) {
	t.Parallel()
	for hint, formats := range map[string][2]string{
		"their first letters": {"bigs%d.test", "tiny%d.test"},
		"their length":        {"any-big%d.test", "any-small-and-long%d.test"},
	} {
		q := newQueue(shuffled(slices.Concat(numbered(formats[0], 200), numbered(formats[1], 800))))
		if got := q.visit(99, "big"); got < 70 {
			t.Errorf("by %s: %d of 99 visits found a large server; chance would give 20", hint, got)
		}
	}
}

func TestAListOfNamesThatFailTakesUnderOneVisitInTwenty(t *testing.T) {
	t.Parallel()
	q := newQueue(shuffled(mixed(250, 500)))
	q.takeIn("liar.test", numbered("any-dead-flood%d.test", 4000))
	if got := q.visit(400, "flood"); got >= 20 {
		t.Errorf("the flood took %d of 400 visits", got)
	}
}

func TestOneDomainCannotFillTheListAndGoesLastWhileBusy(t *testing.T) {
	t.Parallel()
	q := newQueue(append(numbered("n%d.flood.test", 100), "honest.test"))
	q.Update(q.waiting, now)
	if got := len(q.Best(100, nil)); got != 13 {
		t.Errorf("%d names are offered, want 12 of the domain and the other one", got)
	}
	if best := q.Best(100, map[string]bool{"flood.test": true}); len(best) != 2 || best[0].Host != "honest.test" {
		t.Errorf("with the domain busy, got %v", best)
	}
}

func TestDroppedAndSuspendedNamesReturnWhenTheyAreReadAgain(t *testing.T) {
	t.Parallel()
	q := newQueue([]stargazer.Host{"dropped.test", "a.suspended.test"})
	q.Update(q.waiting, now)
	q.Drop("dropped.test")
	q.Suspend("suspended.test", now.Add(time.Hour))
	for hours, want := range []int{0, 1, 2} {
		if best := q.Best(9, nil); len(best) != want {
			t.Errorf("after %d readings, %d names are offered, want %d", hours, len(best), want)
		}
		q.Update(q.waiting, now.Add(time.Duration(hours)*time.Hour))
	}
}
