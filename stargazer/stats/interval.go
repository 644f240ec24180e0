package stats

import "math"

// Interval is an estimate with the bounds of its 95% interval.
type Interval struct {
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// z95 is how many standard deviations a 95% interval reaches to each side.
const z95 = 1.96

// AmongRest estimates how many of the rest would be hits, given the hits in a
// random sample that was drawn beside them. The bounds are Wilson's, which stay
// sound with few hits or none. With no sample they are none and all.
func AmongRest(hits float64, sample, rest int64) Interval {
	n, others := float64(sample), float64(rest)
	if sample == 0 || rest == 0 {
		return Interval{High: others}
	}
	share := hits / n
	// The rest is itself a finite draw, which adds as much doubt as a smaller sample would.
	spread := z95 * z95 / (n * others / (n + others))
	middle := (share + spread/2) / (1 + spread)
	margin := math.Sqrt(spread*share*(1-share)+spread*spread/4) / (1 + spread)
	return Interval{others * share, others * max(middle-margin, 0), others * min(middle+margin, 1)}
}

// Plus adds an independent estimate. The distances to the bounds add as variances do.
func (a Interval) Plus(b Interval) Interval {
	sum := a.Estimate + b.Estimate
	return Interval{sum, sum - math.Hypot(a.Estimate-a.Low, b.Estimate-b.Low), sum + math.Hypot(a.High-a.Estimate, b.High-b.Estimate)}
}

// beside adds what was counted. Those of the counted that were found after the
// estimate was made are a part of it already.
func (a Interval) beside(counted, foundSince int64) Interval {
	add := func(n float64) float64 { return float64(counted) + max(n-float64(foundSince), 0) }
	return Interval{math.Round(add(a.Estimate)), math.Floor(add(a.Low)), math.Ceil(add(a.High))}
}
