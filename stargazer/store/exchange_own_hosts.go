package store

import (
	"sync/atomic"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// ownHosts are the names of our own server, which is no partner.
type ownHosts struct {
	configured stargazer.Host
	// addressee is the host that the last accepted delivery was addressed to. A sender can
	// make that up, so it is never stored, and holds only until the next delivery.
	addressee atomic.Value
}

// NoteAddressee records the host to which an accepted delivery was addressed.
func (s *Store) NoteAddressee(host stargazer.Host) { s.own.addressee.Store(host) }

// IsOwnHost reports whether a name is that of our own server.
func (s *Store) IsOwnHost(host stargazer.Host) bool {
	addressee, _ := s.own.addressee.Load().(stargazer.Host)
	return host != traffic.Others && (host == s.own.configured || host == addressee)
}
