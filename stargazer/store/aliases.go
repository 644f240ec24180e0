package store

import (
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// longestChain is how many names may stand between an alias and its server.
const longestChain = 5

// aliasOf makes the row an alias of the original, or with none, ends its being
// one. It then waits, down, for a visit of its own.
func (r serverRow) aliasOf(original stargazer.Host) serverRow {
	r.AliasOf, r.Status = original, stargazer.Alias
	if original == "" {
		r.Status = stargazer.Down
	}
	return r
}

// follow returns the server that a name leads to: itself, or the end of its
// pointers. The row is blank if there is none, or the way leads back to from.
// A server that opted out still counts, so that its copies do not take its place.
func (t tx) follow(from, name stargazer.Host) (serverRow, error) {
	for hop := 0; hop <= longestChain && name != "" && name != from; hop++ {
		h, err := t.hostRow(name)
		if err != nil {
			return serverRow{}, err
		}
		r, err := t.serverRow(name)
		switch {
		case err != nil:
			return serverRow{}, err
		case r.Status == stargazer.OptedOut:
			return r, nil
		case h.pointsTo != "":
			name = h.pointsTo
		case r.Listed():
			return r, nil
		default:
			name = r.AliasOf
		}
	}
	return serverRow{}, nil
}

// target returns the server that a host's redirect or link leads to, if any.
func (t tx) target(h hostRow, wasAliasOf stargazer.Host) (stargazer.Host, error) {
	end, err := t.follow(h.host, h.pointsTo)
	if err != nil || !end.Listed() && !end.takesAlong(wasAliasOf) {
		return "", err
	}
	return end.Host, nil
}

// originalOf returns the server whose description a fresh reading copies, if any.
func (t tx) originalOf(before, fresh serverRow) (stargazer.Host, error) {
	if original, err := t.ownerOf(fresh, before.AliasOf); err != nil || original != "" {
		return original, err
	}
	if own := fresh.identity.OwnDomain; own != "" && own != fresh.Host {
		if h, err := t.hostRow(own); err != nil || h.pointsTo == fresh.Host { // its domain vouches for it
			return "", err
		}
	}
	if before.Listed() {
		return t.elderTwin(fresh)
	}
	least, most := fresh.TwinAccounts()
	lookalikes, err := list(t.conn, whole[stargazer.Host], `SELECT host FROM (
			SELECT host, first_seen FROM servers WHERE fingerprint = $1
			UNION SELECT host, first_seen FROM servers WHERE own_domain = $2
			UNION SELECT host, first_seen FROM servers WHERE host = $3
			UNION SELECT host, first_seen FROM servers WHERE accounts >= 900 AND accounts BETWEEN $4 AND $5 AND software = $6
		) AS alike ORDER BY first_seen IS NULL, first_seen LIMIT 20`,
		fresh.identity.Fingerprint, fresh.identity.OwnDomain, before.AliasOf, least, most, fresh.Software)
	if err != nil {
		return "", err
	}
	for _, name := range lookalikes {
		other, err := t.follow(fresh.Host, name)
		if err != nil {
			return "", err
		}
		if other.Host == name && stargazer.LooksCopied(fresh.reading(), other.reading(), before.AliasOf == name, t.now) {
			return name, nil
		}
	}
	return "", nil
}

// elderTwin returns the server, listed before this one, that this one has always been a copy of.
func (t tx) elderTwin(r serverRow) (stargazer.Host, error) {
	least, most := r.TwinAccounts()
	elders, err := list(t.conn, whole[stargazer.Host], `SELECT host FROM servers
		WHERE accounts >= 900 AND accounts BETWEEN $1 AND $2 AND software = $3 AND first_seen < $4 ORDER BY first_seen LIMIT 20`,
		least, most, r.Software, r.FirstSeen.UnixMilli())
	if err != nil {
		return "", err
	}
	for _, name := range elders {
		elder, err := t.follow(r.Host, name)
		if err != nil {
			return "", err
		}
		if elder.Host != name || !stargazer.Twins(r.reading(), elder.reading(), t.now) {
			continue
		}
		var own, elders stargazer.Description
		err = t.row(`SELECT own.accounts, own.posts, elders.accounts, elders.posts FROM snapshots own, snapshots elders
			WHERE own.host = $1 AND own.observed_at = $3 AND elders.host = $2 AND elders.observed_at <= $3
			ORDER BY elders.observed_at DESC LIMIT 1`, r.Host, name, r.FirstSeen.UnixMilli()).
			Scan(&own.Accounts, &own.Posts, &elders.Accounts, &elders.Posts)
		if err == nil && stargazer.AlikeFromTheStart(own, elders) {
			return name, nil
		}
		if err != nil && !missing(err) {
			return "", err
		}
	}
	return "", nil
}

// ownerOf returns the server that a reading itself says it is: the one that its
// own domain leads to. www.X, if it gives none, is taken to say X.
func (t tx) ownerOf(r serverRow, wasAliasOf stargazer.Host) (stargazer.Host, error) {
	domain := r.identity.OwnDomain
	if bare, www := strings.CutPrefix(string(r.Host), "www."); www && domain == "" {
		domain = stargazer.Host(bare)
	}
	owner, err := t.follow(r.Host, domain)
	if err != nil || owner.Host == "" {
		return "", err
	}
	if owner.takesAlong(wasAliasOf) || stargazer.SpeaksFor(r.Server, owner.Server, t.now) {
		return owner.Host, nil
	}
	return "", nil
}

// takesAlong reports whether the host's opt-out also hides a name that leads to
// it. A rule for all crawlers does not prove that it is a server: parked domains
// have one, and so may the account domain of a server that welcomes us.
func (r serverRow) takesAlong(wasAliasOf stargazer.Host) bool {
	return r.Status == stargazer.OptedOut && (r.erased || r.Host == wasAliasOf)
}

func (r serverRow) reading() stargazer.Reading {
	return stargazer.Reading{Server: r.Server, Identity: r.identity}
}

// settleAliases looks again at the names that lead to a host whose standing
// changed, and at those that lead to them.
func (t tx) settleAliases(changed stargazer.Host) error {
	seen := map[stargazer.Host]bool{changed: true}
	level := []stargazer.Host{changed}
	for range longestChain + 1 {
		var next []stargazer.Host
		for _, target := range level {
			names, err := list(t.conn, whole[stargazer.Host], `SELECT host FROM hosts WHERE points_to = $1
				UNION SELECT host FROM servers WHERE alias_of = $1 UNION SELECT host FROM servers WHERE own_domain = $1
				UNION SELECT host FROM servers WHERE host = $2`, target, "www."+target)
			if err != nil {
				return err
			}
			for _, name := range slices.DeleteFunc(names, func(name stargazer.Host) bool { return seen[name] }) {
				seen[name], next = true, append(next, name)
				if err := t.settleAlias(name); err != nil {
					return err
				}
			}
		}
		level = next
	}
	return nil
}

func (t tx) settleAlias(name stargazer.Host) error {
	h, err := t.hostRow(name)
	if err != nil {
		return err
	}
	before, err := t.serverRow(name)
	if err != nil || before.Status == stargazer.OptedOut {
		return err
	}
	var original serverRow
	switch {
	case h.pointsTo != "":
		original.Host, err = t.target(h, before.AliasOf)
	case before.Status == stargazer.Alias:
		original, err = t.follow(name, before.AliasOf)
	case before.Listed():
		original.Host, err = t.ownerOf(before, "")
	}
	if err != nil || original.Host == before.AliasOf {
		return err
	}
	if original.Host == "" {
		t.moveUp(&h, stargazer.LeadLane, t.now)
		if err := t.saveHost(h); err != nil {
			return err
		}
	}
	return t.saveServer(before, before.aliasOf(original.Host), later(t.now, before.LastVisit.Add(time.Millisecond)))
}
