package stats

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/queue"
)

// The survey visits waiting names at random, to estimate how many of the others
// are servers. A name that it drew stays among the waiting names until the ranking
// reaches it. The drawn names thus remain a fair sample of those that wait, however
// well the ranking picks out the good ones.

const (
	// SurveyPercent is the survey's share of the visits to waiting names.
	SurveyPercent = 15
	// With a directory, that share is doubled until the sample has FirstDaySample names.
	FirstDaySample = 360
	// OwnStratumFrom is how many waiting names a source must bring in to be sampled
	// apart from the others. A flood then cannot distort what is estimated of them.
	OwnStratumFrom = 1000
	// LeastSample is how many drawn names an estimate needs.
	LeastSample = 100
)

// DrawnName is a name of the sample.
type DrawnName struct {
	Lot    int64
	Server stargazer.Server // as it stands now; blank if it is none
	Chance float64          // with DrawHeld
}

// Stratum is the waiting names that are sampled together.
type Stratum struct {
	ID      queue.Source // 0 for all the sources that brought in few names
	Undrawn int64
	Sample  int64
	Servers float64                  // among the sample
	Of      stargazer.Counts[string] // the same by software, without the names that were held back
}

// SkipsAllowed is how many undrawn names may have a lower lot than the last name
// of the sample. A few always wait for a busy address. More mean that new names
// have come in, which the names drawn earlier say nothing about.
func SkipsAllowed(drawn int) int { return 3 + drawn/20 }

// WithSample returns the stratum with those of its drawn names whose lot is below the cut-off.
func (s Stratum) WithSample(drawn []DrawnName, cutOff int64, now time.Time) Stratum {
	s.Of = stargazer.Counts[string]{}
	for _, name := range drawn {
		if name.Lot >= cutOff {
			continue
		}
		if s.Sample++; name.Server.Counted(now) {
			s.Servers++
			s.Of[name.Server.Software]++
		} else {
			s.Servers += name.Chance
		}
	}
	return s
}

// Barren reports whether the stratum's names are so seldom servers that visits to them are
// rationed, as those to a flood are. After its first draws, a large list must have yielded a server,
// to the survey or to the ranking. Beside a directory, even an honest list has few servers left.
func (s Stratum) Barren(yieldedToRanking, besideDirectory bool) bool {
	switch {
	case besideDirectory && s.ID != queue.DirectorySource:
		return s.Servers+1 < 0.01*float64(s.Sample)
	case s.Sample < 30:
		return s.ID != 0 && s.Sample > 0 && s.Servers == 0 && !yieldedToRanking
	}
	return s.Servers < 0.04*float64(s.Sample)
}

// HasDirectory reports whether names from a directory are waiting.
func HasDirectory(strata []Stratum) bool {
	return slices.ContainsFunc(strata, func(s Stratum) bool { return s.ID == queue.DirectorySource })
}

// SurveyShare returns the part of the visits to waiting names that the survey gets.
func SurveyShare(strata []Stratum) float64 {
	var sample int64
	for _, s := range strata {
		sample += s.Sample
	}
	if HasDirectory(strata) && sample < FirstDaySample {
		return 2 * SurveyPercent / 100.0
	}
	return SurveyPercent / 100.0
}

// Gain is how much one more draw is expected to lessen the estimate's variance.
func (s Stratum) Gain() float64 {
	n := float64(s.Sample)
	share := (s.Servers + 1) / (n + 2)
	return float64(s.Undrawn) * float64(s.Undrawn) * share * (1 - share) / ((n + 1) * (n + 2))
}

// Survey is what the sample says of the names that were never visited. Its JSON form is stored.
type Survey struct {
	At        time.Time           `json:"at"`
	Sample    int64               `json:"sample"`
	Unvisited int64               `json:"unvisited"`
	Unsampled int64               `json:"unsampled"` // of those, the names in strata with no sample
	Servers   Interval            `json:"servers"`
	Software  map[string]Interval `json:"software"`
	Rare      Interval            `json:"rare"` // for any software that Software lacks
}

// rareHits is the most hits at which an unknown program's name is not stored. It
// may be one person's, who may later ask to be erased.
const rareHits = 2

// SurveyOf estimates the servers among the undrawn names of all strata.
func SurveyOf(strata []Stratum, now time.Time) Survey {
	survey := Survey{At: now, Software: map[string]Interval{}}
	hits := stargazer.Counts[string]{}
	for _, s := range strata {
		hits.Merge(s.Of)
	}
	for _, s := range strata {
		survey.Sample, survey.Unvisited = survey.Sample+s.Sample, survey.Unvisited+s.Undrawn
		if s.Sample == 0 {
			survey.Unsampled += s.Undrawn
		}
		survey.Servers = survey.Servers.Plus(AmongRest(s.Servers, s.Sample, s.Undrawn))
		survey.Rare = survey.Rare.Plus(Interval{High: AmongRest(float64(min(rareHits, s.Sample)), s.Sample, s.Undrawn).High})
		for name, n := range hits {
			if clean.IsKnownProgram(name) || n > rareHits {
				survey.Software[name] = survey.Software[name].Plus(AmongRest(float64(s.Of[name]), s.Sample, s.Undrawn))
			}
		}
	}
	return survey
}

// Estimates are how many servers there are among the names that we know.
type Estimates struct {
	Survey   Survey
	Enough   bool // if not, the sample is too small and the rest is blank
	Servers  Interval
	Software []SoftwareEstimate // largest first
}

// SoftwareEstimate is the estimate of one software's servers.
type SoftwareEstimate struct {
	Name    string `json:"name"`
	Counted int64  `json:"counted"`
	Interval
}

// Estimates adds the servers that are counted at a time, which is not before the survey's.
func (s Survey) Estimates(listed iter.Seq[stargazer.Server], at time.Time) Estimates {
	counted, foundSince := stargazer.Counts[string]{}, stargazer.Counts[string]{}
	for server := range listed {
		if server.Counted(at) {
			if counted[server.Software]++; server.FirstSeen.After(s.At) {
				foundSince[server.Software]++
			}
		}
	}
	all := s.Servers.beside(counted.Sum(), foundSince.Sum())
	// Names that no sample speaks for must be too few to matter.
	sampled := s.Sample >= LeastSample && float64(s.Unsampled) <= all.Estimate/10
	if !sampled && s.Unvisited > counted.Sum()/10 || counted.Sum() == 0 || at.Sub(s.At) >= stargazer.FreshFor {
		return Estimates{Survey: s}
	}
	e := Estimates{Survey: s, Enough: true, Servers: all}
	for name, n := range counted {
		if name != "" {
			e.Software = append(e.Software, SoftwareEstimate{name, n, cmp.Or(s.Software[name], s.Rare).beside(n, foundSince[name])})
		}
	}
	slices.SortFunc(e.Software, func(a, b SoftwareEstimate) int {
		return cmp.Or(cmp.Compare(b.Estimate, a.Estimate), cmp.Compare(a.Name, b.Name))
	})
	return e
}
