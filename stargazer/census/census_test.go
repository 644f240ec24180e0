package census

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestChangesLeaveWhatAMapWouldHold(t *testing.T) {
	t.Parallel()
	hosts := rapid.Map(rapid.StringMatching(`[a-c]{1,2}`), func(s string) stargazer.Host { return stargazer.Host(s) })
	expect.Property(t, func(t *rapid.T) {
		var servers []*packedServer
		model := map[stargazer.Host]*packedServer{}
		for _, batch := range rapid.SliceOf(rapid.MapOf(hosts, rapid.Bool())).Draw(t, "batches") {
			var changes []change
			for host, listed := range batch {
				if delete(model, host); listed {
					model[host] = &packedServer{host: host}
				}
				changes = append(changes, change{host, model[host]})
			}
			servers = applied(servers, changes)
		}
		if !slices.EqualFunc(servers, slices.Sorted(maps.Keys(model)), func(e *packedServer, host stargazer.Host) bool { return e == model[host] }) {
			t.Fatalf("%d servers differ from %v", len(servers), model)
		}
	})
}

// madeUp returns the i-th server of a synthetic census, in which every third has a title and a city.
func madeUp(i int) stargazer.Server {
	at := storetest.Start.Add(-time.Duration(i%50_000) * time.Minute)
	s := stargazer.Server{
		Host: stargazer.Host(fmt.Sprintf("social.server-%06d.test", i)), Status: stargazer.Up,
		FirstSeen: at.Add(-time.Hour), DescribedAt: at, LastVisit: at.Add(time.Second),
		Description: stargazer.Description{
			Software: fmt.Sprint("software-", i%150), Version: fmt.Sprint("4.4.", i%3000), Languages: fmt.Sprint("l", i%40),
			Accounts: stargazer.CountOf(int64(i)), MonthlyActive: stargazer.CountOf(int64(i%7 - 1)), Posts: stargazer.CountOf(int64(3 * i)),
			PeerCount: stargazer.CountOf(int64(i%5 - 1)), OpenRegistrations: stargazer.FlagOf(i%2 == 0),
		},
		Location: stargazer.Location{Country: string([]byte{'A' + byte(i%10), 'A' + byte(i%9)})},
	}
	if i%3 == 0 {
		s.Title = fmt.Sprint("The Friendly Server No. ", i)
		s.Location.City, s.Location.ASN, s.Location.Network = fmt.Sprint("City ", i%900), uint32(i%900), fmt.Sprint("Hosting ", i%900)
	}
	return s
}

func madeUpServers(n int) []*packedServer {
	servers := make([]*packedServer, n)
	for i := range servers {
		servers[i] = pack(madeUp(i))
	}
	return servers
}

// It measures the heap, so it does not run in parallel.
func TestTheCensusIsCompactAndLosesNothing(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	servers := madeUpServers(30_000)
	size := float64(heap()-before) / 1e6
	t.Logf("30,000 servers take %.1f MB", size)
	if size > 12 {
		t.Error("that is over 12 MB")
	}
	for i, e := range servers {
		if e.unpack() != madeUp(i) {
			t.Fatalf("%+v came back as %+v", madeUp(i), e.unpack())
		}
	}
}

func TestAnyPartOfATitleFindsItInEitherCase(t *testing.T) {
	t.Parallel()
	letters := rapid.SampledFrom([]rune("aZéÉßøŁİıΣςжЙ星ネねＡאَ🌙"))
	expect.Property(t, func(t *rapid.T) {
		title := rapid.SliceOfN(letters, 1, 12).Draw(t, "title")
		part := string(title[rapid.IntRange(0, len(title)-1).Draw(t, "from"):])
		for _, typed := range []string{part, strings.ToUpper(part), strings.ToLower(part)} {
			if !strings.Contains(Normalize(string(title)), Normalize(typed)) {
				t.Fatalf("%q does not find %q", typed, string(title))
			}
		}
	})
}

func TestEveryFieldSurvivesPacking(t *testing.T) {
	t.Parallel()
	var s stargazer.Server
	for i, field := range stargazer.Fields {
		switch value := field.Of(&s).(type) {
		case *string:
			*value = fmt.Sprint("text ", i)
		case *stargazer.Count:
			*value = stargazer.CountOf(int64(i))
		case *stargazer.Flag:
			*value = stargazer.FlagOf(true)
		case *uint32:
			*value = uint32(i)
		case *time.Time:
			*value = storetest.Start.Add(time.Duration(i) * time.Millisecond)
		default:
			t.Fatalf("the test has no value for %s, a %T", field.Name, value)
		}
		if got := pack(s).unpack(); got != s {
			t.Fatalf("with %s set, %+v came back as %+v", field.Name, s, got)
		}
	}
}

func TestTheMostActiveAreChosenWhateverTheOrder(t *testing.T) {
	t.Parallel()
	expect.Property(t, func(t *rapid.T) {
		c, limit := &Census{At: storetest.Start}, rapid.IntRange(1, 6).Draw(t, "limit")
		for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, 99), 0, 60, rapid.ID).Draw(t, "servers") {
			c.servers = append(c.servers, pack(madeUp(i)))
		}
		all, few := c.Overview(1000).MostActive, c.Overview(limit).MostActive
		if len(all) != c.Len() || !slices.Equal(few, all[:min(len(all), limit)]) {
			t.Fatalf("chose %v of %v", few, all)
		}
	})
}

func TestAFigureIsComputedOnceForEachCensus(t *testing.T) {
	t.Parallel()
	calls := 0
	first, second := Once(func(*Census) int { calls++; return calls }), Once(func(*Census) int { return -1 })
	a, b := &Census{}, &Census{}
	if got := []int{first(a), second(a), first(a), first(b)}; !slices.Equal(got, []int{1, -1, 1, 2}) {
		t.Errorf("the figures were %v", got)
	}
}

// BenchmarkCensus measures the work in memory, without the database.
func BenchmarkCensus(b *testing.B) {
	for _, n := range []int{30_000, 300_000} {
		c := &Census{At: storetest.Start, servers: madeUpServers(n)}
		b.Run(fmt.Sprint("one change and new totals/", n), func(b *testing.B) {
			for b.Loop() {
				changed := pack(madeUp(n / 2))
				(&Census{At: c.At, servers: applied(c.servers, []change{{changed.host, changed}})}).Summary()
			}
		})
		b.Run(fmt.Sprint("search that finds nothing/", n), func(b *testing.B) {
			for b.Loop() {
				c.Find(Filter{Search: "servers"}, ByHost, Cursor{}, 500)
			}
		})
	}
}
