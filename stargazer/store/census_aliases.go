package store

import "example.org/stargazer/stargazer"

// settleAliases looks again at the names that lead to a host whose status or
// pointer changed, and at those that lead to them.
func (t tx) settleAliases(changed stargazer.Host) error {
	d := &directory{conn: t.conn}
	seen := map[stargazer.Host]bool{changed: true}
	level := []stargazer.Host{changed}
	for range stargazer.LongestChain + 1 {
		var next []stargazer.Host
		for _, target := range level {
			for _, name := range d.hosts(`SELECT host FROM hosts WHERE points_to = $1
				UNION SELECT host FROM servers WHERE alias_of = $1 UNION SELECT host FROM servers WHERE own_domain = $1
				UNION SELECT host FROM servers WHERE host = $2`, target, "www."+target) {
				if !seen[name] {
					seen[name], next = true, append(next, name)
					d.note(t.settleAlias(name, d))
				}
			}
		}
		level = next
	}
	return d.err
}

func (t tx) settleAlias(name stargazer.Host, d *directory) error {
	before := d.RecordOf(name)
	original := before.Original(t.now, d)
	if d.err != nil || original == before.AliasOf {
		return d.err
	}
	if original == "" {
		d.note(t.changeHost(name, func(h *hostRow) bool { return h.Lead(t.schedule, stargazer.Alias, t.now) }))
	}
	return t.saveServer(before, before.WithOriginal(original), before.NextMoment(t.now))
}

// reviseAliases marks a server's aliases as changed, so that readers who cache
// exchange look again at the rows under its earlier names.
func (t tx) reviseAliases(original stargazer.Host) error {
	d := &directory{conn: t.conn}
	for _, name := range d.aliasesOf(original) {
		if alias := d.RecordOf(name); d.err == nil {
			d.note(t.saveRecord(alias))
		}
	}
	return d.err
}
