package stargazer

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"
)

// Identity is what tells a server from the copies of it.
type Identity struct {
	OwnDomain   Host  // as its instance API gives it
	Fingerprint int64 // of its description; 0 if that is too plain to tell anything
}

// Reading is a server with its identity.
type Reading struct {
	Server
	Identity
}

// IdentityOf returns the identity in a description.
func IdentityOf(r Report) Identity {
	identity := Identity{OwnDomain: r.OwnDomain}
	if d := r.Description; d.distinctive() {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %v %v %v", d.Software, d.Version, d.Title, d.Accounts, d.MonthlyActive, d.Posts))
		identity.Fingerprint = int64(binary.BigEndian.Uint64(sum[:]) | 1)
	}
	return identity
}

// distinctive reports whether two servers are unlikely to have these counts by
// chance. Thousands have one account and a few hundred posts.
func (d Description) distinctive() bool {
	return d.Accounts.N >= 10 && d.Posts.N >= 1000 || d.Accounts.N >= 1000 || d.Accounts.N > 1 && d.Posts.N >= 20_000
}

// canBeCopied reports whether the server is present enough to stand for its copies.
func (s Server) canBeCopied(now time.Time) bool { return s.Listed() && s.Fresh(now) }

// SpeaksFor reports whether a name that gives owner's domain as its own is
// that server. Other software there is a website on a server's account domain.
func SpeaksFor(name, owner Server, now time.Time) bool {
	return owner.canBeCopied(now) && name.Software == owner.Software
}

// LooksCopied reports whether a name that is not listed serves the description
// of an original that is. wasCopy says that it did at its last visit.
func LooksCopied(name, original Reading, wasCopy bool, now time.Time) bool {
	ownsItsName := name.OwnDomain == name.Host
	if original.Status == OptedOut {
		return wasCopy && !ownsItsName
	}
	if !original.canBeCopied(now) || name.Fingerprint == 0 || ownsItsName && original.OwnDomain != original.Host {
		return false
	}
	if name.Fingerprint == original.Fingerprint {
		return true
	}
	// Visits are days apart, and a busy server's counts move in between.
	sameDomain := name.OwnDomain != "" && name.OwnDomain == original.OwnDomain
	// A name that stands by itself may be the original, met after its copy.
	return !ownsItsName && (wasCopy || sameDomain) && name.Software == original.Software &&
		near(name.Accounts, original.Accounts, believable.CopyPercent) && near(name.Posts, original.Posts, believable.CopyPercent)
}

// near reports whether two counts are within a percentage of the larger.
func near(a, b Count, percent int64) bool {
	return float64(min(a.N, b.N)) >= float64(max(a.N, b.N))*(1-float64(percent)/100)
}
