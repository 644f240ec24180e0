package stargazer

import "time"

// After returns the server as a visit that ended at the given time leaves it.
// Whether it is an alias or suspect is decided apart from this.
func (s Server) After(r Report, at time.Time) Server {
	if r.Outcome == BeyondReach {
		return s
	}
	s.LastVisit = at
	switch {
	case r.Outcome == Described:
		fresh := Server{
			Host: s.Host, Status: Up, Description: r.Description.withoutSubscribers(), Location: r.Location, Ruling: s.Ruling,
			FirstSeen: s.FirstSeen, DescribedAt: at, LastVisit: at,
		}
		if fresh.FirstSeen.IsZero() {
			fresh.FirstSeen = at
		}
		return fresh
	case r.Outcome == KeptOut, r.Outcome == KeptOutByName:
		s.Status, s.AliasOf = OptedOut, ""
	case s.Status == OptedOut:
		// Only a description, which robots.txt must allow, ends an opt-out.
	case s.Status == Alias:
		// A retired name stays its server's, so that its past stays masked with it.
	case r.Outcome == Ended:
		s.Status = Gone
	default:
		s.Status = Down
	}
	return s
}

// SameAs reports whether two states differ only in when they were seen.
func (s Server) SameAs(other Server) bool {
	return s.Status == other.Status && s.Description == other.Description && s.Location == other.Location &&
		s.AliasOf == other.AliasOf && s.Suspicion == other.Suspicion
}
