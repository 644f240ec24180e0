package crawl_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestADirectorysLargestGoFirstWhileAllElseGoesOn(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		directory := queue.Directory{}
		for format, size := range map[string]int64{"any-a%d.test": 3, "any-z%d.test": 5000} {
			for _, host := range numbered(format, map[int64]int{3: 500, 5000: 30}[size]) {
				directory[host] = stargazer.CountOf(size)
			}
		}
		for _, host := range numbered("dead%d.flood.test", 50) {
			directory[host] = stargazer.CountOf(1_000_000)
		}
		r, p := newFakeRig(t, db, nil, "seed.test")
		db.Must(errors.Join(db.TakeInDirectory(t.Context(), directory), db.RequestVisit(t.Context(), "asked.test")))
		r.steps(70)
		visits := func(prefix string) int {
			return len(slices.DeleteFunc(slices.Clone(p.visited), func(host stargazer.Host) bool { return !strings.HasPrefix(string(host), prefix) }))
		}
		if p.visited[0] != "seed.test" || visits("asked") != 1 || visits("any-z") != 30 || visits("dead") > stargazer.MissesPerDomain || p.lanes[queue.SurveyLane] < 10 {
			t.Errorf("%v, %v", p.lanes, p.visited)
		}
	})
}

func TestADirectoryIsEstimatedWithinHours(t *testing.T) {
	t.Parallel()
	m, directory := newMemoryRig(t, 1, nil), queue.Directory{}
	for _, host := range mixed(2700, 300) {
		directory[host] = stargazer.Count{}
	}
	expect.NoError(t, m.TakeInDirectory(t.Context(), directory))
	m.steps(7 * 60)
	if got := m.estimates(); !got.Enough || got.Servers.Low > 2700 || got.Servers.High < 2700 || got.Servers.High-got.Servers.Low > 400 {
		t.Errorf("%+v", got.Servers)
	}
}
