package stargazer

import "cmp"

// Unread names the documents that a visit missed through a failure that may pass.
type Unread struct{ Instance, Peers bool }

// Lapses counts the visits in a row that left each document unread.
type Lapses struct{ Instance, Peers int64 }

// MostLapses is for how many visits in a row a document's last reading stands in
// for it. After that the failure is not a passing one, and the values are unknown.
const MostLapses = 3

func (l Lapses) after(unread Unread) (next Lapses) {
	if unread.Instance {
		next.Instance = l.Instance + 1
	}
	if unread.Peers {
		next.Peers = l.Peers + 1
	}
	return next
}

// completed returns a report's description and identity, with what the record
// holds in place of the documents that went unread. r.Lapses includes this visit.
func (r Record) completed(report Report) (Description, Identity) {
	d, identity := report.Description, IdentityOf(report)
	earlier := r.Description
	if !r.Listed() { // What a name said before it was an alias or kept out may be long out of date.
		earlier = Description{}
	}
	if report.Unread.Instance && r.Lapses.Instance <= MostLapses {
		identity = cmp.Or(r.Identity, identity)
		d.Title, d.Languages = cmp.Or(earlier.Title, d.Title), earlier.Languages
		if d.OpenRegistrations = cmp.Or(d.OpenRegistrations, earlier.OpenRegistrations); d.OpenRegistrations == earlier.OpenRegistrations {
			d.Registration = cmp.Or(d.Registration, earlier.Registration)
		}
	}
	if report.Unread.Peers && r.Lapses.Peers <= MostLapses {
		d.PeerCount = earlier.PeerCount
	}
	return d, identity
}
