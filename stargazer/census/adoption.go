package census

import (
	"context"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

// A curve has a point a day until it is adoptionPoints long, and then one a week.
const adoptionPoints = 53

// AdoptionPoint is a software's counted servers by release, at the end of a day.
type AdoptionPoint struct {
	Day      stargazer.Day
	Releases stargazer.Counts[string]
}

// Adoption returns up to a year of points, oldest first. The last is at the census's time.
func (r *Reader) Adoption(ctx context.Context, c *Census, software string) ([]AdoptionPoint, error) {
	type key struct{ software string }
	return keptWith(c, key{software}, func() ([]AdoptionPoint, error) {
		releases := map[string]string{} // by version, since reading one is slow
		daily := stats.NewDaily(stargazer.DayOf(c.At).Plus(-7*adoptionPoints), c.At, func(s *stargazer.Server, in func(string)) {
			if s.Software != software {
				return
			}
			if _, known := releases[s.Version]; !known {
				releases[s.Version] = s.Release()
			}
			in(releases[s.Version])
		})
		for timeline, err := range r.store.TimelinesOf(ctx, []string{software}, c.At, "version") {
			if err != nil {
				return nil, err
			}
			daily.Add(timeline)
		}
		return adoptionOf(slices.Collect(daily.Days)), nil
	})
}

func adoptionOf(days []stats.DaySums[string]) (points []AdoptionPoint) {
	for len(days) > 0 && len(days[0].Groups) == 0 {
		days = days[1:]
	}
	step := 1
	if len(days) > adoptionPoints {
		step = 7
	}
	for i := len(days) - 1; i >= 0 && len(points) < adoptionPoints; i -= step {
		point := AdoptionPoint{days[i].Day, stargazer.Counts[string]{}}
		for release, sums := range days[i].Groups {
			point.Releases[release] = sums.Servers
		}
		points = append(points, point)
	}
	slices.Reverse(points)
	return points
}
