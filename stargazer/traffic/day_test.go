package traffic_test

import (
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

func TestWhatEachSideSeesOfADay(t *testing.T) {
	row := func(host stargazer.Host, status stargazer.Status, accounts int64, wasPublic bool) traffic.StoredRow {
		r := traffic.StoredRow{WasPublic: wasPublic}
		r.Server.Status, r.Server.FirstSeen, r.Server.Accounts = status, time.Unix(1, 0), stargazer.CountOf(accounts)
		r.Host, r.Accounts, r.Received = host, 2, stargazer.Counts[traffic.ActivityType]{"Block": 1, "Like": 4}
		return r
	}
	rows := func() []traffic.StoredRow {
		return []traffic.StoredRow{
			row("large.test", stargazer.Up, 500, true), row("small.test", stargazer.Up, 5, true),
			row("grown.test", stargazer.Up, 500, false), row("out.test", stargazer.OptedOut, 500, true),
		}
	}
	public := traffic.ExchangeDay{}.WithPublicRows(rows())
	if len(public.Servers) != 1 || public.Servers[0].Host != "large.test" || public.Received["Block"] != 4 || public.RowsHaveTypes {
		t.Fatalf("in public: %+v", public)
	}
	for _, row := range append(public.Servers, public.Others) {
		if len(row.Received) != 1 || row.Received[traffic.OtherActivity] == 0 {
			t.Errorf("the public row of %q has types: %v", row.Host, row.Received)
		}
	}
	others := public.RowFigures(public.Others)
	if others.Received.N != 15 || others.Sent.Known || others.Accounts.N != 2 || !others.LowerBound.Yes || public.Total().LowerBound.Yes {
		t.Errorf("others: %+v", others)
	}
	if private := (traffic.ExchangeDay{}).WithRows(rows(), traffic.StoredRow.Private); len(private.Servers) != 4 || private.Servers[1].Received["Block"] != 1 {
		t.Errorf("in private: %+v", private)
	}
}
