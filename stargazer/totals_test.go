package stargazer

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestSummarizeCountsOnlyWhatIsKnownAndTrusted(t *testing.T) {
	now := time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)
	old, recent := now.Add(-FreshFor+time.Second), now.Add(-time.Hour)
	large := Description{Software: "left-out", Accounts: CountOf(1000), Posts: CountOf(1000)}
	got := Summarize(slices.Values([]Server{
		{Status: Up, DescribedAt: recent, Description: Description{Software: "b", Accounts: CountOf(7), MonthlyActive: CountOf(0)}, Location: Location{Country: "FR"}},
		{Status: Up, DescribedAt: old, Description: Description{Software: "b", Accounts: CountOf(5)}, Location: Location{CDN: "Edge"}},
		{Status: Up, DescribedAt: recent, Description: Description{Software: "a"}},
		{Status: Down, DescribedAt: recent, Description: large},
		{Status: Gone, DescribedAt: recent, Description: large},
		{Status: Up, DescribedAt: recent, Description: large, Suspicion: BeyondBelief},
		{Status: Up, DescribedAt: now.Add(-FreshFor), Description: large},
	}), now)

	want := Totals{
		Basis:         Basis{3, old, recent},
		Accounts:      Total{CountOf(12), Basis{2, old, recent}},
		MonthlyActive: Total{CountOf(0), Basis{1, recent, recent}},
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
	if !slices.Equal(names, []string{"b", "a", "", "FR", "Edge"}) || got.Software[0].Accounts.Sum != CountOf(12) {
		t.Errorf("groups %q, the first with %+v", names, got.Software[0])
	}
}
