package lab_test

import (
	"errors"
	"net"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

func TestEverySeedMakesASoundFediverse(t *testing.T) {
	expect.Property(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		f := lab.NewFediverse(seed, epoch)
		hosts := f.Hosts()
		if distinct := slices.Compact(slices.Sorted(slices.Values(hosts))); len(distinct) != 300 {
			t.Fatalf("%d distinct hosts", len(distinct))
		}
		host := rapid.SampledFrom(hosts).Draw(t, "host")
		if parsed, err := (stargazer.Names{Lab: true}).Parse(host.Unicode()); parsed != host || !strings.HasSuffix(string(host), ".test") {
			t.Fatalf("%s parses as %q, %v", host, parsed, err)
		}
		if giant, _ := f.Site(f.Seeds()[0], epoch); host != hosts[0] && !slices.Contains(giant.Peers, string(host)) {
			t.Fatalf("the first seed does not lead to %s", host)
		}
		site, _ := f.Site(host, epoch)
		if again, _ := lab.NewFediverse(seed, epoch).Site(host, epoch); !reflect.DeepEqual(site, again) {
			t.Fatalf("one seed made both %+v and %+v", site, again)
		}
	})
}

func TestFediverseIsVariedAndChanges(t *testing.T) {
	f := lab.NewFediverse(1, epoch)
	seen := map[string]int{}
	for _, host := range f.Hosts() {
		then, existed := f.Site(host, epoch.Add(-lab.History))
		now, exists := f.Site(host, epoch)
		for trait, has := range map[string]bool{
			"born": !existed, "dead": !exists,
			"grown":    existed && now.Accounts.N > then.Accounts.N,
			"upgraded": existed && exists && now.Version != then.Version,
			"tiny":     exists && now.Accounts.N < 10, "giant": now.Accounts.N > 10_000,
			"absurd":    now.MonthlyActive.N > now.Accounts.N,
			"opted out": now.Robots == stargazer.OptOutRules, "private": now.Private,
			"down": now.Status >= 500, "gone": now.Status == 410,
			"redirect": now.RedirectTo != "", "mirror": now.OwnDomain != "",
			"behind a CDN": f.Location(host).CDN != "", "in Japan": f.Location(host).Country == "JP",
			"international": host.Unicode() != string(host),
		} {
			count := seen[trait]
			if has {
				count++
			}
			seen[trait] = count
		}
	}
	t.Log(seen)
	for trait, count := range seen {
		if count < 2 {
			t.Errorf("%d servers are %s", count, trait)
		}
	}
}

func TestPopulatedLabFollowsItsClock(t *testing.T) {
	l, clock := start(t)
	f := lab.NewFediverse(1, epoch)
	l.Populate(f)
	past := epoch.Add(-lab.History)
	young := f.Hosts()[slices.IndexFunc(f.Hosts(), func(host stargazer.Host) bool {
		_, existed := f.Site(host, past)
		return !existed
	})]

	site, _ := f.Site(young, epoch)
	if got, err := get(l, string(young), lab.NodeInfoPath); err != nil || !strings.Contains(got, site.Title) {
		t.Errorf("after its birth: %q, %v", got, err)
	}
	clock.Set(past)
	_, err := get(l, string(young), lab.NodeInfoPath)
	if lookup, ok := errors.AsType[*net.DNSError](err); !ok || !lookup.IsNotFound {
		t.Errorf("before its birth: error = %v", err)
	}
}
