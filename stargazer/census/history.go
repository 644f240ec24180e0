package census

import (
	"context"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

// Compare returns what changed in a period, for some programs or with none for all. Its lists name up to limit servers.
func (r *Reader) Compare(ctx context.Context, period stats.Period, software []string, limit int) (*stats.Comparison, error) {
	unfeatured, err := r.store.Unfeatured(ctx)
	if err != nil {
		return nil, err
	}
	comparer := stats.NewComparer(period, software, limit, func(host stargazer.Host) bool { return !unfeatured[host] })
	err = r.replay(ctx, period, software, comparer.Add)
	return comparer.Comparison(), err
}

// SoftwareHistory is how some programs fared in a period.
type SoftwareHistory struct {
	*stats.Comparison                       // of that period, or of the usual one if that is longer
	Releases          []stats.ReleaseCounts // at each of the period's points, if there is only one program
}

// SoftwareHistory reads the history of some programs once, for all that their page shows.
func (r *Reader) SoftwareHistory(ctx context.Context, c *Census, period stats.Period, software []string) (history SoftwareHistory, err error) {
	read := stats.DaysBefore(period.At, stats.UsualDays)
	if period.From.Before(read.From) {
		read = period
	}
	comparer := stats.NewComparer(read, software, 0, func(stargazer.Host) bool { return false })
	if len(software) > 1 {
		err = r.replay(ctx, read, software, comparer.Add)
		return SoftwareHistory{Comparison: comparer.Comparison()}, err
	}
	adoption, releaseOf := stats.NewAdoption(software[0]), releaseReader()
	err = r.replay(ctx, read, software, func(timeline stargazer.Timeline) {
		comparer.Add(timeline)
		adoption.Add(timeline, releaseOf)
	}, "version")
	for _, at := range period.Points() {
		history.Releases = append(history.Releases, adoption.At(at, c.firstWeeksEnd()))
	}
	history.Comparison = comparer.Comparison()
	return history, err
}

// Series returns the totals at the end of each day from the period's first to its last, by software and
// as the group InAll. With programs given, the others are in neither. The period's start may be zero.
func (r *Reader) Series(ctx context.Context, period stats.Period, software []string) ([]stats.DaySums[stats.Group], error) {
	daily := stats.NewDaily(stargazer.DayOf(period.From), period.At, func(s *stargazer.Server, in func(stats.Group)) {
		named := slices.Contains(software, s.Software)
		if named {
			in(stats.Group{Dimension: stats.BySoftware, Name: s.Software})
		}
		if named || len(software) == 0 {
			in(stats.Group{Dimension: stats.InAll})
		}
	})
	err := r.replay(ctx, period, software, daily.Add, "posts")
	return slices.Collect(daily.Days), err
}

func (r *Reader) replay(ctx context.Context, period stats.Period, software []string, add func(stargazer.Timeline), columns ...string) error {
	for timeline, err := range r.store.TimelinesOf(ctx, software, period, append(columns, "software", "accounts", "monthly_active")...) {
		if err != nil {
			return err
		}
		add(timeline)
	}
	return nil
}
