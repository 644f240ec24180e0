package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.org/stargazer/stargazer"
)

// upgrader is a simulated server that looks for a new release at random moments.
type upgrader struct {
	lot   float64   // its day in the rotation
	looks []float64 // in days, oldest first
}

// release is the number of releases that were out at its last look, with one every gap days.
func (u upgrader) release(day, gap float64) string {
	next, _ := slices.BinarySearch(u.looks, day)
	return fmt.Sprint(int(u.looks[next-1] / gap))
}

const rotationDays, windowDays = 35, 3

func (u upgrader) lastRead(day float64) float64 { return day - math.Mod(day-u.lot, rotationDays) }

// simulateShares returns the mean worst error with groups and without, and how often the intervals held.
func simulateShares(gap, meanLag float64) (grouped, ungrouped, held float64) {
	random, checks := rand.New(rand.NewPCG(1, 2)), 0.0
	servers, all := upServers(2000, "a", "", 1), map[stargazer.Host]upgrader{}
	for _, s := range servers {
		u, lag := upgrader{lot: rotationDays * random.Float64(), looks: []float64{300 * random.Float64()}}, max(meanLag*math.Exp(2*random.NormFloat64()), 2)
		for day := 300 + lag*random.ExpFloat64(); day < 700; day += lag * random.ExpFloat64() {
			u.looks = append(u.looks, day)
		}
		all[s.Host] = u
	}
	for day := 400.0; day < 700; day += 10 {
		recent, truth := Recent{At: someDay, largeFrom: 2, random: map[stargazer.Host]bool{}}, map[string]float64{}
		for host, u := range all {
			recent.random[host] = day-u.lastRead(day) < windowDays
			for _, ago := range []float64{0.5, 1.5, 2.5} {
				truth[u.release(day-ago, gap)] += 1.0 / 3 / float64(len(all))
			}
		}
		earlier := day - EarlierBy(stargazer.Promised).Hours()/24
		with := recent.Shares(slices.Values(servers), func(s stargazer.Server) (string, string) {
			return all[s.Host].release(all[s.Host].lastRead(day), gap), all[s.Host].release(all[s.Host].lastRead(earlier), gap)
		})
		without := recent.Shares(slices.Values(servers), func(s stargazer.Server) (string, string) {
			return all[s.Host].release(all[s.Host].lastRead(day), gap), ""
		})
		var worstWith, worstWithout float64
		for release, share := range truth {
			got := with.Of(release)
			worstWith, worstWithout = max(worstWith, math.Abs(got.Estimate-share)), max(worstWithout, math.Abs(without.Of(release).Estimate-share))
			if checks++; got.Low <= share && share <= got.High {
				held++
			}
		}
		grouped, ungrouped = grouped+worstWith, ungrouped+worstWithout
	}
	return grouped, ungrouped, held / checks
}

func TestEarlierReadingsHelpAQuietProgramAndDoNotBiasABusyOne(t *testing.T) {
	t.Parallel()
	if grouped, ungrouped, held := simulateShares(100, 3000); grouped > 0.6*ungrouped || held < 0.9 {
		t.Errorf("a quiet program: errors of %.2f and %.2f without groups; %.2f of the intervals held", grouped, ungrouped, held)
	}
	if grouped, ungrouped, held := simulateShares(20, 20); grouped > 1.15*ungrouped || held < 0.9 {
		t.Errorf("a busy program: errors of %.2f and %.2f without groups; %.2f of the intervals held", grouped, ungrouped, held)
	}
}
