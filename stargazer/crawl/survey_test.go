package crawl_test

import (
	"math"
	"slices"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store/storetest"
)

// richEnd has 2,000 servers among 6,000 names, half of them at the end where the ranking soon finds them.
func richEnd() []stargazer.Host {
	return slices.Concat(shuffled(mixed(1000, 3000)), numbered("any-absent%d.test", 1000), numbered("any-live-late%d.test", 1000))
}

func (m memoryRig) estimates() stats.Estimates {
	return m.Survey.Estimates(m.Listed, m.clock.Now())
}

func TestTheEstimateHoldsWhileTheRankingPicksOutTheBest(t *testing.T) {
	t.Parallel()
	const truth, runs = 2001, 4
	var sum float64
	for key := range int64(runs) {
		m := newMemoryRig(t, key+1, lists{"seed.test": richEnd()}, "seed.test")
		if m.steps(100); m.estimates().Enough {
			t.Error("a dozen draws are taken for enough")
		}
		m.steps(1100)
		got := m.estimates()
		if !got.Enough || got.Servers.Low > truth || got.Servers.High < truth || got.Servers.High-got.Servers.Low > 600 {
			t.Errorf("key %d: %+v", key, got.Servers)
		}
		if got.Software[0].Name != "mastodon" || got.Software[0].Interval != got.Servers {
			t.Errorf("key %d: by software %+v", key, got.Software)
		}
		sum += got.Servers.Estimate
	}
	if math.Abs(sum/runs-truth) > 0.08*truth {
		t.Errorf("the mean is %.0f", sum/runs)
	}
}

func TestAFloodWidensTheIntervalAndDoesNotMoveTheEstimate(t *testing.T) {
	t.Parallel()
	m := newMemoryRig(t, 1, lists{"seed.test": richEnd()}, "seed.test")
	m.steps(900)
	before := m.estimates().Servers
	for name, flood := range map[stargazer.Host][]stargazer.Host{
		"liar.test": numbered("any-dead-flood%d.test", 20_000), "wild.test": numbered("any-dead%d.flood.test", 5000),
	} {
		if err := m.TakeIn(t.Context(), name, flood); err != nil {
			t.Fatal(err)
		}
	}
	m.steps(300)
	if after := m.estimates().Servers; math.Abs(after.Estimate-2001) > 250 || after.High-after.Estimate <= before.High-before.Estimate {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestMemoryAndTheDatabasesLeadToTheSameVisits(t *testing.T) {
	t.Parallel()
	world := lists{
		"seed.test":       shuffled(slices.Concat(mixed(300, 700), numbered("absent%d.test", 100), numbered("dead%d.wild.test", 300), []stargazer.Host{"live-two.test"})),
		"any-live7.test":  numbered("live-more%d.test", 50),
		"any-live70.test": numbered("dead-more%d.test", 50),
	}
	m := newMemoryRig(t, 1, world, "seed.test")
	m.steps(240)
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r, p := newFakeRig(t, db, world, "seed.test")
		r.steps(240)
		survey, err := db.Survey(t.Context(), db.Clock.Now())
		db.Must(err)
		if !slices.Equal(p.visited, m.visitor.visited) || survey.Sample != m.Survey.Sample || math.Abs(survey.Servers.High-m.Survey.Servers.High) > 1 {
			t.Errorf("the survey is %+v, in memory %+v\n%v\n%v", survey, m.Survey, p.visited, m.visitor.visited)
		}
		if share := 100 * p.lanes[queue.SurveyLane] / len(p.visited); share < 12 || share > stats.SurveyPercent {
			t.Errorf("the survey had %d%% of the visits", share)
		}
		if reach, err := db.Reach(t.Context()); err != nil || (reach.Known-1402)%50 != 0 {
			t.Errorf("%+v, %v", reach, err)
		}
	})
}
