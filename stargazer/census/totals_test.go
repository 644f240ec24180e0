package census

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.org/stargazer/stargazer"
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

	want := Totals{
		Basis:         Basis{3, old, recent},
		Accounts:      Total{stargazer.CountOf(12), Basis{2, old, recent}},
		MonthlyActive: Total{stargazer.CountOf(0), Basis{1, recent, recent}},
	}
	if diff := cmp.Diff(want, got.Totals); diff != "" {
		t.Error(diff)
	}
	if got.Uncounted != (Uncounted{1, 1, 1, 1}) {
		t.Errorf("uncounted: %+v", got.Uncounted)
	}
	var names []string
	for _, group := range slices.Concat(got.Software, got.Countries, got.CDNs) {
		names = append(names, group.Name)
	}
	if !slices.Equal(names, []string{"b", "a", "", "FR", "Edge"}) || got.Software[0].Accounts.Sum != stargazer.CountOf(12) {
		t.Errorf("groups %q, the first with %+v", names, got.Software[0])
	}
}
