package census

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

func TestSummarizeCountsOnlyWhatIsKnownAndTrusted(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)
	old, recent := now.Add(-stargazer.FreshFor+time.Second), now.Add(-time.Hour)
	large := stargazer.Description{Software: "left-out", Accounts: stargazer.CountOf(1000), Posts: stargazer.CountOf(1000)}
	got := Summarize(slices.Values([]stargazer.Server{
		{Status: stargazer.Up, DescribedAt: recent, Description: stargazer.Description{Software: "b", Accounts: stargazer.CountOf(7), MonthlyActive: stargazer.CountOf(0)}, Location: stargazer.Location{Country: "FR"}},
		{Status: stargazer.Up, DescribedAt: old, Description: stargazer.Description{Software: "b", Accounts: stargazer.CountOf(5)}, Location: stargazer.Location{CDN: "Edge"}},
		{Status: stargazer.Up, DescribedAt: recent, Description: stargazer.Description{Software: "a"}},
		{Status: stargazer.Down, DescribedAt: recent, Description: large},
		{Status: stargazer.Gone, DescribedAt: recent, Description: large},
		{Status: stargazer.Up, DescribedAt: recent, Description: large, Suspicion: stargazer.BeyondBelief},
		{Status: stargazer.Up, DescribedAt: now.Add(-stargazer.FreshFor), Description: large},
	}), now)

	type figure struct {
		Sum            stargazer.Count
		Servers        int64
		Oldest, Newest time.Time
	}
	figures := []figure{{Servers: got.Servers, Oldest: got.Oldest(), Newest: got.Newest()}}
	for _, sum := range []stats.CoveredSum{got.Accounts, got.MonthlyActive, got.Posts} {
		figures = append(figures, figure{sum.Sum(), sum.Servers, sum.Oldest(), sum.Newest()})
	}
	want := []figure{{stargazer.Count{}, 3, old, recent}, {stargazer.CountOf(12), 2, old, recent}, {stargazer.CountOf(0), 1, recent, recent}, {}}
	if diff := cmp.Diff(want, figures); diff != "" {
		t.Error(diff)
	}
	if got.Uncounted != (Uncounted{1, 1, 1, 1}) {
		t.Errorf("uncounted: %+v", got.Uncounted)
	}
	var names []string
	for _, group := range slices.Concat(got.Software, got.Countries, got.CDNs) {
		names = append(names, group.Name)
	}
	if !slices.Equal(names, []string{"b", "a", "", "FR", "Edge"}) || got.Software[0].Accounts.Sum() != stargazer.CountOf(12) {
		t.Errorf("groups %q, the first with %+v", names, got.Software[0])
	}
}
