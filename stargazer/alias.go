package stargazer

import (
	"cmp"
	"strings"
	"time"
)

// LongestChain is how many names may stand between an alias and its server.
const LongestChain = 5

// WithOriginal makes the record an alias of the original. With none it ends being
// one, and is down until a visit describes it.
func (r Record) WithOriginal(original Host) Record {
	r.AliasOf, r.Status = original, Alias
	if original == "" {
		r.Status = Down
	} else {
		r.DownSince, r.DownReason = time.Time{}, ""
	}
	return r
}

// Original returns the server that the name is an alias of, as other names stand
// now, or nothing. Call it when one that the name leads to has changed.
func (r Record) Original(now time.Time, d Directory) Host {
	switch pointsTo := d.PointsTo(r.Host); {
	case r.Status == OptedOut:
		return ""
	case pointsTo != "":
		return r.target(pointsTo, d)
	case r.Status == Alias:
		return r.follow(r.AliasOf, d).Host
	case r.Listed():
		return cmp.Or(r.owner("", now, d), r.ElderTwin(now, d))
	}
	return ""
}

// follow returns the server that a name leads to: itself, or the end of its
// pointers. The record is blank if there is none, or the way leads back to r.
// A server that opted out still counts, so that its copies do not take its place.
func (r Record) follow(name Host, d Directory) Record {
	for hop := 0; hop <= LongestChain && name != "" && name != r.Host; hop++ {
		switch other, pointsTo := d.RecordOf(name), d.PointsTo(name); {
		case other.Status == OptedOut:
			return other
		case pointsTo != "":
			name = pointsTo
		case other.Listed():
			return other
		default:
			name = other.AliasOf
		}
	}
	return Record{}
}

// target returns the server that the name's redirect or link leads to, if any.
func (r Record) target(pointsTo Host, d Directory) Host {
	if end := r.follow(pointsTo, d); end.Listed() || end.hidesNamesThatLeadToIt(r.AliasOf) {
		return end.Host
	}
	return ""
}

// hidesNamesThatLeadToIt reports whether the host's opt-out also covers such a name.
// A rule for all crawlers does not prove that it is a server: parked domains
// have one, and so may the account domain of a server that welcomes us.
func (r Record) hidesNamesThatLeadToIt(wasAliasOf Host) bool {
	return r.Status == OptedOut && (r.Erased || r.Host == wasAliasOf)
}

// owner returns the server that a description claims to belong to: the one that its own
// domain leads to. Other software at that domain is a website on a server's account
// domain, and not the same server.
func (r Record) owner(wasAliasOf Host, now time.Time, d Directory) Host {
	if owner := r.follow(r.claimedDomain(), d); owner.hidesNamesThatLeadToIt(wasAliasOf) || owner.canBeCopied(now) && owner.Software == r.Software {
		return owner.Host
	}
	return ""
}

// claimedDomain is the domain that the server gives as its own. www.X, if it gives none, is taken to say X.
func (r Record) claimedDomain() Host {
	if bare, www := strings.CutPrefix(string(r.Host), "www."); www && r.OwnDomain == "" {
		return Host(bare)
	}
	return r.OwnDomain
}

// originalOf returns the server whose description a fresh reading copies, if any.
func (r Record) originalOf(before Record, d Directory) Host {
	now := r.DescribedAt
	if owner := r.owner(before.AliasOf, now, d); owner != "" {
		return owner
	}
	if before.Listed() || r.vouchedFor(d) {
		return r.ElderTwin(now, d)
	}
	asked := r
	asked.AliasOf = before.AliasOf
	for _, name := range d.Lookalikes(asked) {
		if other := r.follow(name, d); other.Host == name && LooksCopied(r, other, before.AliasOf == name, now) {
			return name
		}
	}
	return ""
}

// vouchedFor reports whether the domain of the server's accounts leads to it.
func (r Record) vouchedFor(d Directory) bool {
	return r.OwnDomain != "" && r.OwnDomain != r.Host && d.PointsTo(r.OwnDomain) == r.Host
}

// ElderTwin returns the server, listed earlier, that this listed one is a twin of.
// The two must have been alike when this one was first read too. Otherwise any
// old server could unlist another by taking on its numbers.
func (r Record) ElderTwin(now time.Time, d Directory) Host {
	if !r.CanBeTwin() || r.vouchedFor(d) {
		return ""
	}
	for _, name := range d.Lookalikes(r) {
		elder := r.follow(name, d)
		if elder.Host != name || !elder.FirstSeen.Before(r.FirstSeen) || !alike(r, elder, believable.TwinPercent, now) {
			continue
		}
		if first := d.CountsAt(r.Host, r.FirstSeen); first.Accounts.Known && first.countsNear(d.CountsAt(name, r.FirstSeen), believable.CopyPercent) {
			return name
		}
	}
	return ""
}
