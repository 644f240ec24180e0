package e2e

import (
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer/lab"
)

// A fault must show in /healthz, and end there once it is mended.
type fault struct {
	name        string
	sign        string // empty if the fault may be over before it shows
	begin, mend func()
}

const signOfTheDatabase = "the database"

func (s *soak) faults() []fault {
	dns := func(outage lab.Outage) func() { return func() { s.SetOutage(outage) } }
	return append(slices.Clone(s.database.faults),
		fault{"DNS fails", "our own DNS", dns(lab.ServFail), dns(lab.NoOutage)},
		fault{"DNS is silent", "", dns(lab.Silence), dns(lab.NoOutage)},
	)
}

// injectFaults deals the faults in shuffled rounds, and returns how often each came.
func (s *soak) injectFaults() map[string]int {
	faults, dealt := s.faults(), map[string]int{}
	for len(dealt) == 0 || s.replicas.kills < *soakKills {
		for _, i := range s.random.Perm(len(faults)) {
			if len(dealt) == len(faults) && s.replicas.kills >= *soakKills {
				break
			}
			s.inject(faults[i])
			dealt[faults[i].name]++
			s.replicas.killOne(time.Second)
			s.replicas.killOne(time.Second)
		}
	}
	return dealt
}

func (s *soak) inject(f fault) {
	steady := s.replicas.steady()
	if f.sign == signOfTheDatabase {
		s.replicas.databaseAway = time.Now().Add(24 * time.Hour)
	}
	var begun time.Time
	s.await(f.name+" to show", func() bool {
		// A disk may have found room, or a clock caught up, unseen.
		if time.Since(begun) > 3*time.Second {
			f.begin()
			begun = time.Now()
		}
		return strings.Contains(steady.health(), f.sign)
	})
	s.replicas.killOne(*soakOutage)
	f.mend()
	mended := time.Now()
	if f.sign == signOfTheDatabase {
		s.replicas.databaseAway = mended
	}
	s.await("a visit after: "+f.name, func() bool { return s.door.lastVisit().After(mended) })
	s.await("health after: "+f.name, func() bool { return steady.health() == "ok\n" })
}
