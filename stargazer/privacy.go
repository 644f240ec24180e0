package stargazer

import (
	"example.org/stargazer/stargazer/clean"
)

// SmallBelow is the number of accounts under which a server's title or city
// could point at a person.
const SmallBelow = 100

// Small reports whether the server gets the protection due to a person's own. A server on a
// new domain is suspect only because nobody has vouched for it, so its own size decides.
func (s Server) Small() bool {
	return !s.Accounts.Known || s.Accounts.N < SmallBelow || s.Suspect() && s.Suspicion != OnNewDomain
}

// NamedInPublic reports whether exchange with the server may have its own row.
func (s Server) NamedInPublic() bool { return s.Listed() && !s.Small() }

// Kept returns what may be stored of a fresh reading. Applying it again changes
// nothing.
func (s Server) Kept() Server {
	s.Software = clean.Software(s.Software)
	s.Version = clean.Version(s.Version)
	s.Title = clean.Title(s.Title)
	s.Languages = clean.Languages(s.Languages)
	s.Protocols = clean.Protocols(s.Protocols)
	return s.NoFinerThan(s)
}

// NoFinerThan hides from an earlier state what the present one would not keep.
// It runs for every row of a past date, so it uses no regular expression.
func (s Server) NoFinerThan(present Server) Server {
	if present.Location.CDN != "" {
		s.Location = Location{CDN: s.Location.CDN}
	}
	if present.Small() {
		s.Title = ""
		s.Software = clean.HarmlessSoftware(s.Software)
		s.Version = clean.HarmlessVersion(s.Version)
		s.Location = Location{Country: s.Location.Country, CDN: s.Location.CDN}
	}
	return s
}

// HasPublicPast reports whether any of a name's history may be shown. An opt-out
// reaches back, also to a server's earlier names. The original is blank unless
// the name is an alias.
func (s Server) HasPublicPast(original Record) bool {
	return s.Status != OptedOut && original.Status != OptedOut && !original.NoHistory
}

// ShownOfPast returns an earlier state as it may be shown: no finer than the name
// is now, nor than its original is if the name has become an alias.
func (s Server) ShownOfPast(present Server, original Record) Server {
	if present.AliasOf != "" {
		s = s.NoFinerThan(original.Server)
	}
	return s.NoFinerThan(present)
}

// Shown returns what anyone may see who asks for the server by name. An alias
// is never credited with numbers.
func (s Server) Shown() Server {
	switch s.Status {
	case OptedOut:
		return Server{Host: s.Host, Status: OptedOut}
	case Alias:
		return Server{Host: s.Host, Status: Alias, AliasOf: s.AliasOf, LastVisit: s.LastVisit}
	default:
		return s
	}
}
