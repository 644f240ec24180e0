package web

import "example.org/stargazer/stargazer"

type historyEdit struct{ Subject, From, To string }

// subjects are what "What changed when" follows. Each one's words are empty while it is unknown.
var subjects = []struct {
	name  string
	words func(serverView) string
}{
	{"Status", serverView.StatusAndReason},
	{"Software", func(v serverView) string {
		if v.Software == "" { // A bare version may be one that it pretends to have.
			return ""
		}
		return v.Program()
	}},
	{"Title", func(v serverView) string { return v.Title }},
	{"Languages", serverView.LanguageNames},
	{"Registrations", serverView.Registrations},
	{"Protocols", serverView.ProtocolNames},
	{"Hosted (estimate)", serverView.Place},
	{"Network", serverView.Network},
	{"Counts", func(v serverView) string { return map[bool]string{false: "believed", true: "suspect"}[v.Suspect()] }},
}

// lastKnown holds, for each subject, the latest state in which it was known.
type lastKnown map[string]serverView

// update takes in the next state, and returns what the server changed. A value that
// becomes unknown or known is no change: we may have masked it, or failed to read it.
func (known lastKnown) update(state serverView) (edits []historyEdit) {
	for _, subject := range subjects {
		if subject.words(state) == "" {
			continue
		}
		earlier, wasKnown := known[subject.name]
		known[subject.name] = state
		from, to := subject.words(earlier.asCoarseAs(state)), subject.words(state.asCoarseAs(earlier))
		if wasKnown && from != "" && to != "" && from != to {
			edits = append(edits, historyEdit{subject.name, from, to})
		}
	}
	return edits
}

// asCoarseAs leaves out the details that another state lacks, so that the two can be compared.
func (v serverView) asCoarseAs(other serverView) serverView {
	other.Location.CDN = "" // To move behind a CDN is the server's own change.
	v.Server = v.NoFinerThan(other.Server)
	if other.Version == "" {
		v.Version = ""
	}
	if other.Location.City == "" {
		v.Location.City = ""
	}
	if v.Location.ASN != 0 && v.Location.ASN == other.Location.ASN { // The network's name comes from our own files.
		v.Location.Network = ""
	}
	if other.Registration == "" && other.OpenRegistrations == stargazer.FlagOf(true) {
		v.Registration = ""
	}
	return v
}
