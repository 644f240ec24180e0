package crawl

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl/rank"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
)

const (
	// pacesPerSurvey is how often the sample is read anew and the estimate stored.
	pacesPerSurvey = 30
	// A turn tries the next few names of the few strata that gain most from a draw.
	drawsTried, strataTried = 3, 3
	// mostOwed caps the unused visits that the survey may save up.
	mostOwed = 3
)

// surveyor keeps the survey to its share of visits, and knows where a draw is worth most.
type surveyor struct {
	owed    float64 // visits
	strata  []stats.Stratum
	renewAt time.Duration // by the steady clock
}

func (s *surveyor) served(lane queue.Lane) {
	switch lane {
	case queue.DiscoveryLane:
		share := stats.SurveyShare(s.strata)
		s.owed = min(s.owed+share/(1-share), mostOwed)
	case queue.SurveyLane:
		s.owed--
	default:
	}
}

// renewSurvey reads the sample and stores what it says, if that is due.
func (c *Crawler) renewSurvey(ctx context.Context, now time.Time) error {
	started := c.Clock.Steady()
	if started < c.survey.renewAt && (len(c.survey.strata) > 0 || c.survey.owed < 1) {
		return nil
	}
	strata, unsampled, err := c.Store.Strata(ctx, now)
	if err != nil {
		return err
	}
	// At a lab's pace, reading the sample must not take most of the time.
	c.survey.strata, c.survey.renewAt = strata, started+max(pacesPerSurvey*c.Store.Schedule().Pace, 20*(c.Clock.Steady()-started))
	if len(strata) == 0 {
		c.survey.owed = 0
	}
	return c.Store.SaveSurvey(ctx, stats.SurveyOf(append(slices.Clone(strata), stats.Stratum{Undrawn: unsampled}), now))
}

// draws returns the names that the survey would visit next, or none if it has had its share.
func (c *chooser) draws(ctx context.Context) (jobs []*job, err error) {
	if c.survey.owed < 1 {
		return nil, nil
	}
	rationed, hasDirectory := c.recent.hasUnlikely(), stats.HasDirectory(c.survey.strata)
	barren := func(s stats.Stratum) bool { return s.Barren(c.names.Yielded(s.ID), hasDirectory) }
	strata := slices.DeleteFunc(slices.Clone(c.survey.strata), func(s stats.Stratum) bool { return rationed && barren(s) })
	slices.SortStableFunc(strata, func(a, b stats.Stratum) int { return cmp.Compare(b.Gain(), a.Gain()) })
	for _, stratum := range strata[:min(len(strata), strataTried)] {
		hosts, err := c.Store.Undrawn(ctx, stratum.ID, drawsTried)
		if err != nil {
			return nil, err
		}
		if stratum.Sample == 0 && stratum.ID != 0 { // Its first draw decides whether it is rationed.
			c.survey.renewAt = 0
		}
		for _, host := range hosts {
			jobs = append(jobs, &job{Candidate: rank.Candidate{Host: host, Unlikely: barren(stratum)}, lane: queue.SurveyLane})
		}
	}
	return jobs, nil
}

// unlessSurveyed returns the job that the ranking chose, unless the survey has
// visited that name. Then the ranking learns what was found, as if by a visit of
// its own, and the name stops waiting.
func (c *chooser) unlessSurveyed(ctx context.Context, j *job) (*job, error) {
	if j == nil || j.surveyed == nil {
		return j, nil
	}
	c.names.Learn(j.Candidate, *j.surveyed)
	c.recent, c.metSurveyed = c.recent.with(j), true
	return nil, c.Store.DropName(ctx, j.Host)
}

// reportOf gives the ranking what it learns from, of a server as it is stored.
func reportOf(host stargazer.Host, server stargazer.Server) *stargazer.Report {
	report := &stargazer.Report{Host: host, Outcome: stargazer.Failed}
	if server.Listed() {
		report.Outcome, report.Description = stargazer.Described, server.Description
	}
	return report
}
