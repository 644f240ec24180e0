package stargazer

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"time"
)

// Identity is what tells a server from the copies of it.
type Identity struct {
	OwnDomain   Host  // as its instance API gives it
	Fingerprint int64 // of its description; 0 if that is too plain to tell anything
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

// canBeCopied reports whether the server can be treated as the original of its copies.
func (s Server) canBeCopied(now time.Time) bool { return s.Listed() && s.Fresh(now) }

// LooksCopied reports whether a name that is not listed serves the description
// of an original that is. wasCopy says that it did at its last visit.
func LooksCopied(name, original Record, wasCopy bool, now time.Time) bool {
	ownsItsName := name.OwnDomain == name.Host
	if original.Status == OptedOut {
		return wasCopy && name.Ruling != Trusted && (!ownsItsName || name.CanBeTwin())
	}
	if wasCopy {
		original.Suspicion = "" // A doubt about a server must not free its copy to be counted.
	}
	if alike(name, original, believable.TwinPercent, now) || wasCopy && alike(name, original, believable.StayTwinsPercent, now) {
		return true
	}
	if !original.canBeCopied(now) || name.Ruling == Trusted || name.Fingerprint == 0 || ownsItsName && original.OwnDomain != original.Host {
		return false
	}
	if name.Fingerprint == original.Fingerprint {
		return true
	}
	// Visits are days apart, and a busy server's counts move in between.
	sameDomain := name.OwnDomain != "" && name.OwnDomain == original.OwnDomain
	// A name that stands by itself may be the original, met after its copy.
	return !ownsItsName && (wasCopy || sameDomain) && name.Software == original.Software &&
		name.countsNear(original.Description, believable.CopyPercent)
}

// alike reports whether a name has the software and so nearly the large counts of
// a listed server that it is its twin, whatever domain each gives.
func alike(name, original Record, percent float64, now time.Time) bool {
	return original.canBeCopied(now) && (!original.Suspect() || original.Ruling == Doubted) && name.Ruling != Trusted &&
		original.OwnDomain != name.Host && // then the listed one is the copy, by its own word
		name.Software != "" && name.Software == original.Software &&
		name.CanBeTwin() && name.countsNear(original.Description, percent)
}

// CanBeTwin reports whether the counts are large enough for a near match to be no chance.
func (d Description) CanBeTwin() bool {
	return d.Accounts.N >= believable.TwinAccounts && d.Posts.N > 0
}

// TwinRange returns the range in which a twin's count lies.
func TwinRange(c Count) (least, most int64) {
	margin := int64(float64(c.N)*believable.TwinPercent/99) + 1
	return c.N - margin, c.N + min(margin, math.MaxInt64-c.N)
}

func (d Description) countsNear(other Description, percent float64) bool {
	return near(d.Accounts, other.Accounts, percent) && near(d.Posts, other.Posts, percent)
}

// near reports whether two counts are within a percentage of the larger.
func near(a, b Count, percent float64) bool {
	return float64(min(a.N, b.N)) >= float64(max(a.N, b.N))*(1-percent/100)
}
