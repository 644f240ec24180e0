package exchange_test

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func refusal(host stargazer.Host) exchange.Event {
	return exchange.Event{Host: host, Actor: "CANARY", Type: "Create", Status: http.StatusUnauthorized}
}

// tables returns the rows of some tables, as text.
func (r *rig) tables(names ...string) (rows string) {
	for line := range bytes.Lines(r.Dump()) {
		for _, name := range names {
			if bytes.HasPrefix(line, []byte(name+":")) {
				rows += string(line)
			}
		}
	}
	return rows
}

func TestTheTapCountsRefusalsByKind(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	upstream, tap := r.tapped(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	send(t, tap, delivery("/api/v1/statuses", like))
	send(t, tap, delivery("/inbox", like))
	upstream.Close()
	send(t, tap, delivery("/inbox", like))
	eventually(t, "both are counted", func() bool { r.flush(); return r.day(firstDay).Refused.Sum() >= 2 })
	got := r.day(firstDay)
	if diff := cmp.Diff(stargazer.Counts[traffic.Failure]{"refused": 1, "server_error": 1}, got.Others.Refused); diff != "" || got.Accounts != 0 {
		t.Errorf("%+v: %s", got, diff)
	}
}

func TestARefusalChangesNothingButPrivateCounts(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		ctx := t.Context()
		for _, host := range []stargazer.Host{"partner.test", "busy.test", "stranger.test", "erased.test"} {
			db.Visit(storetest.Described(host, 500))
		}
		r := newRig(t, db)
		r.count(from("partner.test", "1"), from("erased.test", "1"))
		db.Must(db.Forget(ctx, "erased.test"))
		r.nextDay()
		day := firstDay.Plus(1)
		r.count(from("busy.test", "1"))
		withoutSpells := func() string {
			return regexp.MustCompile(`\{.*\}`).ReplaceAllString(r.tables("hosts", "names", "partners", "digests"), "")
		}
		before := withoutSpells()
		events := []exchange.Event{refusal("partner.test"), refusal("busy.test"), refusal("stranger.test"), refusal("erased.test")}
		for i := range traffic.RefusedHostsPerTally {
			events = append(events, refusal(stargazer.Host(fmt.Sprintf("made-up%d.test", i))))
		}
		r.count(append(events, refusal("partner.test"))...)
		if diff := cmp.Diff(before, withoutSpells()); diff != "" || !strings.Contains(before, "partner.test") {
			t.Errorf("refusals changed more than counts: %s", diff)
		}
		r.nextDay()
		private := r.day(day)
		if len(private.Servers) != 2 || private.Servers[0].Refused.Sum() != 1 || private.Servers[1].Refused.Sum() != 2 ||
			private.Others.Refused.Sum() != traffic.RefusedHostsPerTally+2 || private.Capped {
			t.Errorf("in private: %+v", private)
		}
		public, err := db.PublicExchange(ctx, day)
		db.Must(err)
		totals, err := db.ExchangeDays(ctx, day, day)
		db.Must(err)
		named, err := db.ExchangeWith(ctx, "partner.test", day, day, false)
		if db.Must(err); len(named) > 0 || len(public.Servers) != 1 || len(totals) != 1 || strings.Contains(fmt.Sprint(public, totals), "refused") {
			t.Errorf("in public: %+v, %+v, named on %v", public, totals, named)
		}
	})
}

func TestOnlyAnAcceptedDeliveryTakesRoomAndProlongsAPartner(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r := newRig(t, db)
		r.count(from("a.test", "1"), from("b.test", "1"))
		r.nextDay()
		db.Exec("UPDATE exchange_days SET hosts = $1", traffic.HostsPerDay-1)
		r.count(refusal("a.test"), refusal("b.test"))
		r.count(from("a.test", "1"))
		if got := r.day(firstDay.Plus(1)); got.Capped || got.Servers[0].Received.Sum() != 1 || got.Servers[0].Refused.Sum() != 1 {
			t.Errorf("%+v", got)
		}
		last := firstDay.Plus(1 + traffic.PartnerDays) // on which only a.test is still a partner
		db.Clock.Set(last.Start())
		r.count(refusal("a.test"), refusal("b.test"))
		if got := r.day(last); len(got.Servers) != 1 || got.Servers[0].Host != "a.test" || got.Others.Refused.Sum() != 1 {
			t.Errorf("%+v", got)
		}
	})
}
