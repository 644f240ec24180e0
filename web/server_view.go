package web

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
)

// serverView puts a server into words. What is unknown is empty.
type serverView struct {
	stargazer.Server
	Stale bool // it was up at its last visit, but that is too long ago for it to count
}

// viewOf returns the view of a server on a page that shows the time at.
func viewOf(server stargazer.Server, at time.Time) serverView {
	return serverView{server, server.Status == stargazer.Up && !server.Fresh(at)}
}

func (v serverView) Program() string {
	return strings.TrimSpace(clean.ProperName(v.Software) + " " + v.Version)
}

func (v serverView) Region() string {
	if v.Location.CDN != "" {
		return "behind " + v.Location.CDN
	}
	return countryName(v.Location.Country)
}

func (v serverView) Place() string { return joinKnown(", ", v.Location.City, v.Region()) }

func (v serverView) Network() string {
	if v.Location.ASN == 0 {
		return v.Location.Network
	}
	return joinKnown(", ", v.Location.Network, fmt.Sprintf("AS%d", v.Location.ASN))
}

func (v serverView) LanguageNames() string {
	tags := strings.Fields(v.Languages)
	for i, tag := range tags {
		tags[i] = languageName(tag)
	}
	return strings.Join(tags, ", ")
}

func (v serverView) Registrations() string {
	switch {
	case v.Registration == stargazer.ApprovalRegistration:
		return "on approval"
	case v.Registration != "", !v.OpenRegistrations.Known:
		return string(v.Registration)
	case v.OpenRegistrations.Yes:
		return "open or on approval"
	}
	return "closed"
}

func (v serverView) ProtocolNames() string { return strings.ReplaceAll(v.Protocols, " ", ", ") }

// StatusAndReason is the status, with the reason for an outage.
func (v serverView) StatusAndReason() string {
	if v.DownReason != "" {
		return string(v.Status) + ": " + v.DownReason.Words()
	}
	if v.Stale {
		return "stale (up when last read)"
	}
	return string(v.Status)
}

// namedCount is one of a server's counts.
type namedCount struct {
	Label string
	stargazer.Count
}

func (v serverView) Counts() []namedCount {
	return []namedCount{
		{"Accounts", v.Accounts}, {"Monthly active", v.MonthlyActive}, {"Half-year active", v.HalfYearActive},
		{"Posts", v.Posts}, {"Comments", v.Comments}, {"Peers", v.PeerCount},
	}
}

func joinKnown(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
