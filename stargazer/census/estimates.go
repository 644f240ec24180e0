package census

import (
	"context"

	"example.org/stargazer/stargazer/stats"
)

// Estimates returns how many servers there are among the names that we know, at the census's time.
func (r *Reader) Estimates(ctx context.Context, c *Census) (stats.Estimates, error) {
	return keptWith(c, "estimates", func() (stats.Estimates, error) {
		survey, err := r.store.Survey(ctx, c.At)
		return survey.Estimates(c.All, c.At), err
	})
}

// Recent returns what is needed to estimate recent shares at the census's time.
func (r *Reader) Recent(ctx context.Context, c *Census) (stats.Recent, error) {
	return keptWith(c, "recent", func() (stats.Recent, error) {
		hosts, err := r.store.ReadAtRandom(ctx, c.At)
		return stats.RecentOf(c.All, hosts, c.schedule, c.At), err
	})
}
