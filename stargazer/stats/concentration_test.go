package stats

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestConcentrationFollowsTheDefinitionsOfItsIndexes(t *testing.T) {
	expect.Property(t, func(rt *rapid.T) {
		counts := rapid.SliceOf(rapid.Int64Range(-1, 500_000)).Draw(rt, "counts") // -1 is unknown
		var c Concentration
		var sum, hhi, shannon float64
		for _, n := range counts {
			c, sum = c.Plus(ConcentrationOf(stargazer.CountOf(n))), sum+float64(max(n, 0))
		}
		for _, n := range counts {
			if share := float64(n) / sum; n > 0 {
				hhi, shannon = hhi+share*share, shannon-share*math.Log(share)
			}
		}
		if c.Known() != (sum > 0) || c.Known() && !(math.Abs(c.HHI()-hhi) < 1e-10 && math.Abs(c.Shannon()-shannon) < 1e-10 && !math.Signbit(c.Shannon())) {
			rt.Fatalf("HHI %v and Shannon %v, want %v and %v", c.HHI(), c.Shannon(), hhi, shannon)
		}
	})
}

func TestEqualServersAreTheirOwnEquivalent(t *testing.T) {
	var c Concentration
	for n := int64(1); n <= 100; n++ {
		if c = c.Plus(ConcentrationOf(stargazer.CountOf(7))); c.EqualByHHI() != n || c.EqualByShannon() != n {
			t.Fatalf("%d equal servers are like %d and %d", n, c.EqualByHHI(), c.EqualByShannon())
		}
	}
}
