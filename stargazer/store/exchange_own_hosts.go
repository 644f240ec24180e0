package store

import (
	"sync"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// ownHosts are the names of our own server, which is no partner.
type ownHosts struct {
	configured stargazer.Host

	// addressee is the host that most accepted deliveries are addressed to, and lead its majority. A sender can make one up.
	mu        sync.Mutex
	addressee stargazer.Host
	lead      int
}

// NoteAddressee records the host to which an accepted delivery was addressed.
func (s *Store) NoteAddressee(host stargazer.Host) {
	const greatestLead = 1000
	s.own.mu.Lock()
	defer s.own.mu.Unlock()
	switch {
	case host == s.own.addressee || s.own.lead == 0:
		s.own.addressee, s.own.lead = host, min(s.own.lead+1, greatestLead)
	default:
		s.own.lead--
	}
}

// IsOwnHost reports whether a name is that of our own server.
func (s *Store) IsOwnHost(host stargazer.Host) bool {
	s.own.mu.Lock()
	defer s.own.mu.Unlock()
	return host != traffic.Others && (host == s.own.configured || host == s.own.addressee)
}
