package chart

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestNoStarLiesWithinTheReachOfAnotherOrOfAName(t *testing.T) {
	t.Parallel()
	expect.Property(t, func(t *rapid.T) {
		name, fading := rapid.StringMatching(`[a-z]{1,8}`).Draw(t, "name"), rapid.IntRange(0, 2).Draw(t, "fading")
		var servers []stargazer.Server
		for i := range skyStars {
			active := stargazer.CountOf(int64(1e6 / math.Pow(float64(i+1), float64(fading))))
			servers = append(servers, stargazer.Server{Host: stargazer.Host(fmt.Sprint(name, i, ".test")), Description: stargazer.Description{MonthlyActive: active}})
		}
		sky := SkyOf(servers)
		stars := sky.Stars
		underAName := func(s star) bool {
			return slices.ContainsFunc(slices.Concat(sky.Labels[0].Labels, sky.Labels[1].Labels), func(l starLabel) bool { return l.Box.Overlaps(s.boxAt(s.Point)) })
		}
		for i, s := range stars {
			crowds := func(other star) bool { return distance(s.Point, other.Point) < s.Reach()+other.Reach()-1e-9 }
			if slices.ContainsFunc(stars[:i], crowds) || distance(s.Point, star{}.Point) > skyRadius || underAName(s) {
				t.Fatalf("%+v overlaps a star, a name or the rim", s)
			}
			moved := s.Point != placeOf(s.Host)
			if s.Point = placeOf(s.Host); moved && !slices.ContainsFunc(stars[:i], crowds) && !underAName(s) {
				t.Fatalf("%+v left a place that was free", s)
			}
		}
	})
}

func TestLabelsStayApartAndInsideTheRim(t *testing.T) {
	t.Parallel()
	expect.Property(t, func(t *rapid.T) {
		var stars []stargazer.Server
		for i, name := range rapid.SliceOfNDistinct(rapid.StringMatching(`[a-z]{1,40}\.test`), 1, 40, rapid.ID).Draw(t, "names") {
			stars = append(stars, stargazer.Server{Host: stargazer.Host(name), Description: stargazer.Description{MonthlyActive: stargazer.CountOf(int64(1000 - i))}})
		}
		sky := SkyOf(stars)
		for _, set := range sky.Labels {
			for i, label := range set.Labels {
				if distance(label.Box.Min, star{}.Point) > 480 || distance(label.Box.Max, star{}.Point) > 480 {
					t.Fatalf("%+v crosses the rim", label)
				}
				if slices.ContainsFunc(set.Labels[:i], func(other starLabel) bool { return other.Box.Overlaps(label.Box) }) ||
					starsUnder(label.Box, sky.Stars[:min(len(stars), set.stars)]) > 0 {
					t.Fatalf("%+v hides a label or a bright star", label)
				}
			}
		}
		if len(stars) == 1 && len(sky.Labels[0].Labels) != 1 {
			t.Fatal("a lone star has no label")
		}
	})
}
