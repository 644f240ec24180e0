package exchange_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// plainDay counts with the accounts' names in plain sets.
type plainDay struct {
	counts   map[string]int64
	accounts map[stargazer.Host]map[string]bool // under "all" too
}

func (p plainDay) add(e exchange.Event) {
	switch accepted := e.Status >= 200 && e.Status < 300; {
	case e.Outbound && !accepted:
		p.counts[string(e.Host)+" failed"]++
		fallthrough
	case e.Outbound:
		p.counts[string(e.Host)+" sent"]++
	case accepted:
		p.counts[string(e.Host)+" received"]++
		for _, host := range []stargazer.Host{e.Host, "all"} {
			if p.accounts[host] == nil {
				p.accounts[host] = map[string]bool{}
			}
			p.accounts[host][e.Actor] = true
			p.counts[string(host)+" accounts"] = int64(len(p.accounts[host]))
		}
	}
}

func flatten(day traffic.ExchangeDay) map[string]int64 {
	counts := map[string]int64{"all accounts": day.Accounts}
	for _, row := range day.Servers {
		for name, n := range map[string]int64{"received": row.Received.Sum(), "sent": row.Sent.Sum(), "failed": row.Failed.Sum(), "accounts": row.Accounts} {
			counts[string(row.Host)+" "+name] = n
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int64) bool { return n == 0 })
	return counts
}

func TestDailyCountsAreExactAcrossRestartsAndMidnights(t *testing.T) {
	for seed := range uint64(3) {
		storetest.Each(t, func(t *testing.T, db *storetest.DB) {
			random, r := rand.New(rand.NewPCG(seed, 1)), newRig(t, db)
			second := r.replica(r.keys)
			want, keys := map[stargazer.Day]plainDay{}, map[string][]byte{}
			for range 150 {
				today := stargazer.DayOf(db.Clock.Now())
				switch random.IntN(12) {
				case 0: // stopped, perhaps over midnight
					db.Clock.Advance(time.Duration(random.IntN(9)) * time.Hour)
					db.Reopen()
					r.restart()
					second = r.replica(r.keys)
				case 1:
					db.Clock.Set(today.Plus(1).Start().Add(-time.Duration(random.IntN(2)) * time.Millisecond))
				case 2:
					db.Clock.Advance(5 * time.Second)
					r.flush()
				default:
					if want[today].counts == nil {
						want[today] = plainDay{map[string]int64{}, map[stargazer.Host]map[string]bool{}}
					}
					events := make([]exchange.Event, random.IntN(30))
					for i := range events {
						events[i] = from(stargazer.Host(fmt.Sprintf("h%d.test", random.IntN(5))), fmt.Sprint("https://a.test/CANARY", random.IntN(200)))
						events[i].Outbound, events[i].Status = random.IntN(4) == 0, []int{200, 202, 202, 0, 401, 503}[random.IntN(6)]
						want[today].add(events[i])
					}
					db.Must(([]*exchange.Counter{r.counter, second})[random.IntN(2)].Count(t.Context(), 0, events))
					key, err := os.ReadFile(filepath.Join(r.keys, string(today)+".key"))
					db.Must(err)
					keys[string(key)] = key
					if diff := cmp.Diff(want[today].counts, flatten(r.day(today))); diff != "" {
						t.Fatalf("seed %d, during %s: %s", seed, today, diff)
					}
				}
			}
			r.nextDay()
			r.nextDay()
			for day, plain := range want {
				got := r.day(day)
				if diff := cmp.Diff(plain.counts, flatten(got)); diff != "" || got.LowerBound {
					t.Errorf("seed %d, after %s (lower bound: %t): %s", seed, day, got.LowerBound, diff)
				}
			}
			if len(want) < 4 || len(keys) != len(want) {
				t.Errorf("%d keys on %d days", len(keys), len(want))
			}
			tables := db.Dump()
			for _, secret := range append(slices.Collect(maps.Values(keys)), []byte("CANARY")) {
				if r.holds(secret) || bytes.Contains(tables, secret) || bytes.Contains(tables, hex.AppendEncode(nil, secret)) {
					t.Errorf("%q is still there", secret)
				}
			}
			if bytes.Contains(tables, []byte("\ndigests:")) || !bytes.Contains(tables, []byte("\nexchange:")) {
				t.Error("digests are left, or the dump shows nothing")
			}
		})
	}
}

// ticker is a clock whose sleepers wake every millisecond, without moving it.
type ticker struct{ stargazer.Clock }

func (ticker) Sleep(ctx context.Context, _ time.Duration) error {
	return stargazer.SystemClock{}.Sleep(ctx, time.Millisecond)
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func TestTheKeyDiesAtMidnightWithNoTrafficAndNoDatabase(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	file := filepath.Join(r.keys, string(firstDay)+".key")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the key file: %v, %v", info, err)
	}
	r.Must(r.Close())
	r.counter.Clock = ticker{r.Clock}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.counter.Run(ctx) })
	defer running.Wait()
	defer stop()
	r.Clock.Set(firstDay.Plus(1).Start())
	eventually(t, "the key is gone", func() bool { _, err := os.Stat(file); return errors.Is(err, os.ErrNotExist) })
}

func TestTwoKeysGiveTheLargerCountAsALowerBound(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r := newRig(t, db)
		r.count(from("a.test", "1"), from("a.test", "2"), from("a.test", "3"))
		db.Must(os.RemoveAll(r.keys))
		r.restart()
		r.count(from("a.test", "1"), from("a.test", "4"))
		for range 2 {
			if got := r.day(firstDay); got.Accounts != 3 || got.Servers[0].Accounts != 3 || !got.LowerBound || got.Received.Sum() != 5 {
				t.Errorf("%+v", got)
			}
			r.nextDay()
		}
	})
}

func TestCountsThatComeAfterTheirDayWasClosedLeaveNoDigest(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r := newRig(t, db)
		r.count(from("a.test", "1"), from("a.test", "2"))
		db.Must(db.CloseDays(t.Context(), firstDay.Plus(1))) // by a process whose clock is ahead
		r.count(from("a.test", "3"))
		if got := r.day(firstDay); got.Accounts != 2 || !got.LowerBound || got.Received.Sum() != 3 || bytes.Contains(db.Dump(), []byte("\ndigests:")) {
			t.Errorf("%+v", got)
		}
	})
}

func TestADayIsMarkedWhenItsRoomIsUsedUp(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r := newRig(t, db)
		db.Exec("UPDATE exchange_days SET hosts = $1, digests = $2", traffic.HostsPerDay-1, traffic.DigestsPerDay-2)
		r.count(from("a.test", "1"))
		if r.day(firstDay).Capped {
			t.Error("marked with room to spare")
		}
		r.count(from("b.test", "2"), from("b.test", "3"))
		got := r.day(firstDay)
		if !got.Capped || !got.LowerBound || got.Accounts != 2 || len(got.Servers) != 1 || got.Others.Received.Sum() != 2 {
			t.Errorf("%+v", got)
		}
	})
}

func TestExchangeIsFoldedAsPromised(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		ctx := t.Context()
		for host, accounts := range map[stargazer.Host]int64{"large.test": 100, "leaving.test": 500, "shrinking.test": 500, "small.test": 99} {
			db.Visit(storetest.Described(host, accounts))
		}
		db.Visit(stargazer.Report{Host: "shy.test", Outcome: stargazer.KeptOut})
		r := newRig(t, db)
		for _, host := range []stargazer.Host{"large.test", "leaving.test", "shrinking.test", "small.test", "shy.test", "unknown.test"} {
			r.count(from(host, string(host)), from(host, "everywhere"))
		}
		check := func(when, public, private string) {
			t.Helper()
			for want, read := range map[string]func(context.Context, stargazer.Day) (traffic.ExchangeDay, error){
				"public " + public: db.PublicExchange, "private " + private: db.PrivateExchange,
			} {
				day, err := read(ctx, firstDay)
				got := ""
				for _, row := range day.Servers {
					got += string(row.Host[:len(row.Host)-5]) + " "
				}
				if got += fmt.Sprint(day.Others.Received.Sum(), "/", day.Others.Accounts); errors.Is(err, store.ErrNotFound) {
					got = "nothing"
				} else if day.Received.Sum() != 12 || day.Accounts != 7 {
					t.Errorf("%s: totals are %+v, %v", when, day, err)
				}
				if want != "public "+got && want != "private "+got {
					t.Errorf("%s: %q, want %q", when, got, want)
				}
			}
		}
		check("today", "nothing", "large leaving shrinking shy small unknown 0/0")
		r.nextDay()
		check("the next day", "large leaving shrinking 6/4", "large leaving shrinking shy small unknown 0/0")
		db.Must(db.Forget(ctx, "leaving.test"))
		r.count(from("leaving.test", "1"))
		db.Visit(storetest.Described("shrinking.test", 5))
		check("after changes", "large 10/4", "large shrinking shy small unknown 2/2")
		db.Clock.Set(firstDay.Plus(31).Start().Add(time.Minute))
		r.flush()
		db.Must(db.Tidy(ctx))
		check("after 30 days", "large 10/4", "large 10/4")
		for line := range bytes.Lines(db.Dump()) {
			if bytes.HasPrefix(line, []byte("exchange:")) && (bytes.Contains(line, []byte("small.test")) || bytes.Contains(line, []byte("shy.test")) || bytes.Contains(line, []byte("leaving.test"))) {
				t.Errorf("still stored: %s", line)
			}
		}
	})
}

func TestAMinuteCountsOnceIfAnyProcessCouldStore(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		day := firstDay.Plus(1)
		db.Clock.Set(day.Start())
		r := newRig(t, db)
		second := r.replica(r.keys)
		run := func(minutes int, want int64, partial bool) {
			t.Helper()
			for range 2 * minutes {
				db.Clock.Advance(30 * time.Second)
				r.flush()
				db.Must(second.Flush(t.Context()))
			}
			if got := r.day(day).Uptime; got.Counted().N != want || got.Partial(db.Clock.Now().Sub(day.Start())).Yes != partial {
				t.Errorf("%+v minutes, want %d and partial %t", got.Counted(), want, partial)
			}
		}
		run(10, 11, false)
		r.restart()
		run(10, 21, false)
		db.Must(db.Close())
		for range 10 {
			if db.Clock.Advance(time.Minute); r.counter.Flush(t.Context()) == nil {
				t.Fatal("a closed database took a write")
			}
		}
		db.Reopen()
		r.restart()
		second = r.replica(r.keys)
		second.Idle = true
		run(1, 23, true)
		db.Clock.Advance(time.Minute)
		db.Must(second.Flush(t.Context()))
		run(0, 23, true)
	})
}
