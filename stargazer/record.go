package stargazer

import (
	"time"

	"example.org/stargazer/stargazer/clean"
)

// Record is all that is kept of a server's present: what may be shown, and what
// only the rules need.
type Record struct {
	Server
	Identity
	Trust     Trust
	Lapses    Lapses
	Erased    bool // it opted out by name or on request
	NoHistory bool // it bars archivers
}

// Directory answers the rules' questions about other names. What it does not
// hold is blank.
type Directory interface {
	RecordOf(Host) Record
	// PointsTo is the host to which a name's documents lead.
	PointsTo(Host) Host
	// Lookalikes are the names, oldest first, that share a record's fingerprint or
	// own domain, could be its twins, or are its original.
	Lookalikes(Record) []Host
	// CountsAt returns a server's counts as they stood at a time.
	CountsAt(Host, time.Time) Description
	// Neighbours sums the counts that the rules believe of the other servers under a host's domain.
	Neighbours(Host) Description
}

// NextMoment is the time of a change to the server. Its history runs forward even
// if the clock does not.
func (s Server) NextMoment(now time.Time) time.Time {
	return Later(now, s.LastVisit.Add(time.Millisecond))
}

// AfterVisit returns what may be stored after a visit that ended at the given time.
func (r Record) AfterVisit(report Report, at time.Time, d Directory) Record {
	if report.Outcome == BeyondReach {
		return r
	}
	r.NoHistory = report.NoHistory || r.NoHistory && report.Outcome != Described
	r.LastVisit = at
	if report.Outcome == Described {
		return r.described(report, d)
	}
	if r.Status == OptedOut && r.liftsOptOut(report, d) {
		r = r.Readmitted("")
	}
	switch status := StatusAfter(r.Status, report.Outcome); {
	case status == OptedOut:
		r.Status, r.AliasOf, r.Erased = OptedOut, "", r.Erased || report.Outcome == KeptOutByName
	case report.Outcome == PointsElsewhere:
		r = r.WithOriginal(r.target(report.PointsTo, d))
	default:
		r.Status = status
	}
	r.Server = r.AfterFailure(report, at)
	return r
}

// StatusAfter returns the status after a visit that gave no description.
func StatusAfter(before Status, outcome Outcome) Status {
	switch {
	case outcome == KeptOut, outcome == KeptOutByName, before == OptedOut:
		return OptedOut // A failed visit ends no opt-out.
	case before == Alias:
		return Alias // A failed visit does not end an alias, so its past stays masked with its server's.
	case outcome == Ended:
		return Gone
	}
	return Down
}

func (r Record) described(report Report, d Directory) Record {
	r.Lapses = r.Lapses.after(report.Unread)
	description, identity := r.completed(report)
	if identity.OwnDomain == "" {
		identity.OwnDomain = r.standingDomain(description, d)
	}
	r.Identity, r.Erased = identity, false
	fresh := r
	fresh.Server = Server{
		Host: r.Host, Status: Up, Description: description.withoutFalseCounts(), Location: report.Location, Ruling: r.Ruling,
		FirstSeen: r.FirstSeen, DescribedAt: r.LastVisit, LastVisit: r.LastVisit,
	}
	if fresh.FirstSeen.IsZero() {
		fresh.FirstSeen = r.LastVisit
	}
	fresh.Suspicion, fresh.Trust = r.Trust.Weigh(r.Server, fresh.Server)
	fresh.Server = fresh.Judged(d.Neighbours(r.Host), r.believed()).Kept()
	fresh.UpgradedAt = r.firstUpgrade(fresh.Server)
	if original := fresh.originalOf(r, d); original != "" {
		return r.WithOriginal(original) // A copy's description is not kept.
	}
	return fresh
}

// firstUpgrade returns when the server was first seen to move to a newer release of its present software.
func (r Record) firstUpgrade(fresh Server) time.Time {
	switch before := r.Release(); {
	case r.NoHistory, r.Software != fresh.Software:
		return time.Time{}
	case r.UpgradedAt.IsZero() && before != "" && clean.CompareReleases(fresh.Release(), before) > 0:
		return fresh.DescribedAt
	}
	return r.UpgradedAt
}

// standingDomain returns the domain that a server once gave, for a reading that gives none,
// as when the instance API is barred. A removal of that domain must still find the server.
// The link ends if the name was only a copy, or now runs other software.
func (r Record) standingDomain(fresh Description, d Directory) Host {
	if r.Status == Alias {
		return r.KeptOutBy(d.RecordOf(r.AliasOf))
	}
	if software := clean.Software(fresh.Software); r.Software != "" && software != "" && clean.HarmlessSoftware(software) != clean.HarmlessSoftware(r.Software) {
		return ""
	}
	return r.OwnDomain
}

// Ruled returns the record under the admin's ruling, with its latest reading judged again.
func (r Record) Ruled(ruling Ruling, d Directory) Record {
	if r.Ruling = ruling; r.Listed() {
		believedBefore := r.Suspicion != DomainBeyondBelief
		r.Suspicion = r.Trust.Recall(r.Server)
		r.Server = r.Judged(d.Neighbours(r.Host), believedBefore).Kept()
	}
	return r
}

// SameAs reports whether two states differ only in when they were seen.
func (s Server) SameAs(other Server) bool {
	return s.Status == other.Status && s.Description == other.Description && s.Location == other.Location &&
		s.AliasOf == other.AliasOf && s.Suspicion == other.Suspicion && s.DownReason == other.DownReason && s.DownSince.Equal(other.DownSince)
}
