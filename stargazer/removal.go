package stargazer

import "strings"

// OptOut is how much a server's opt-out covers. It is empty for a server that has not opted out.
type OptOut string

// The kinds of opt-out.
const (
	Hidden OptOut = "hidden" // its history is kept, but not shown
	Erased OptOut = "erased"
)

// OptOut returns the kind of the server's opt-out.
func (r Record) OptOut() OptOut {
	switch {
	case r.Erased:
		return Erased
	case r.Status == OptedOut:
		return Hidden
	}
	return ""
}

// Blanked returns what is left after an erasure: the name, the status, a bar for
// archivers, and the admin's doubt, which a server could otherwise shed by keeping us out once.
func (r Record) Blanked() Record {
	blank := Record{Server: Server{Host: r.Host, Status: OptedOut}, Erased: true, NoHistory: r.NoHistory}
	if r.Ruling == Doubted {
		blank.Ruling = Doubted
	}
	return blank
}

// Readmitted returns an erased record once its erasure no longer keeps us out.
// Another opt-out of the server may still stand.
func (r Record) Readmitted(standing OptOut) Record {
	if r.Erased = standing == Erased; standing == "" {
		r.Status = Down
	}
	return r
}

// liftsOptOut reports whether a visit that gave no description still ends an opt-out.
// The domain of a server's accounts has no description, and must be able to lift its ban:
// by its robots.txt, or by leading to that server. A name with a hidden past stays out.
func (r Record) liftsOptOut(report Report, d Directory) bool {
	switch {
	case !r.FirstSeen.IsZero():
		return false
	case report.Outcome == PointsElsewhere:
		return report.BanLifted || d.RecordOf(report.PointsTo).AliasOf == r.Host
	}
	return report.BanLifted && report.Outcome == NotAServer
}

// KeptOutBy returns the domain whose opt-out keeps this name unlisted, if the name gives that
// domain as its own, or gives none and lies under it. The original is the record of which it is an alias.
func (r Record) KeptOutBy(original Record) Host {
	if original.Status == OptedOut && (r.OwnDomain == original.Host || r.OwnDomain == "" && r.Host.isUnder(original.Host)) {
		return original.Host
	}
	return ""
}

// AsErasedAlias returns what is left of a name once its original is erased, or bars archivers.
func (r Record) AsErasedAlias(original Record) Record {
	blank := Record{Server: Server{Host: r.Host}}
	blank.OwnDomain = r.KeptOutBy(original) // Its next visit must know whose ban keeps it out.
	return blank.WithOriginal(original.Host)
}

// RemovedWith returns the names that a host's removal covers: those that give it as
// the domain of their accounts, and its own subdomains that it leads to or that
// are its aliases. A redirect alone must not remove somebody else's server.
func (r Record) RemovedWith(pointsTo Host, claimants, aliases []Host) []Host {
	for _, name := range append(aliases, pointsTo, r.AliasOf) {
		if name.isUnder(r.Host) {
			claimants = append(claimants, name)
		}
	}
	return claimants
}

// MayMean reports whether an operator who removes this name may have meant another:
// one under it, or one above it within its registrable domain.
func (h Host) MayMean(other Host) bool {
	bare := Host(strings.TrimPrefix(string(h), "www."))
	return h.Domain() == other.Domain() && (other.isUnder(bare) || h.isUnder(other))
}

func (h Host) isUnder(parent Host) bool { return strings.HasSuffix(string(h), "."+string(parent)) }
