package web

import (
	"fmt"
	"net/http"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestOnlyTheServersOwnChangesAreListed(t *testing.T) {
	type change = func(*stargazer.Server)
	same := func(*stargazer.Server) {}
	small := func(s *stargazer.Server) { s.Accounts = stargazer.CountOf(99) }
	for name, c := range map[string]struct {
		states []change
		want   string
	}{
		"small for a while":            {[]change{small, same}, "[]"},
		"suspect":                      {[]change{func(s *stargazer.Server) { s.Suspicion = stargazer.UnconfirmedLeap }}, "[{Counts believed suspect}]"},
		"no instance API once":         {[]change{func(s *stargazer.Server) { s.Title, s.Languages, s.Registration = "", "", "" }, same}, "[]"},
		"no NodeInfo once":             {[]change{func(s *stargazer.Server) { s.Software, s.Version, s.Protocols = "", "2.7.2", "" }, same}, "[]"},
		"no geo file once":             {[]change{func(s *stargazer.Server) { s.Location = stargazer.Location{} }, same}, "[]"},
		"other geo files":              {[]change{func(s *stargazer.Server) { s.Location.City, s.Location.Network = "", "Plain Ltd" }}, "[]"},
		"a new title behind a gap":     {[]change{small, func(s *stargazer.Server) { s.Title = "Quay" }}, "[{Title Harbour Quay}]"},
		"an upgrade as it turns small": {[]change{func(s *stargazer.Server) { small(s); s.Version = "4.5.0" }}, "[{Software Mastodon 4.4.3 Mastodon 4.5.0}]"},
		"approval ends":                {[]change{func(s *stargazer.Server) { s.Registration = "open" }}, "[{Registrations on approval open}]"},
		"an outage":                    {[]change{func(s *stargazer.Server) { s.Status, s.DownReason = "down", "timeout" }}, "[{Status up down: no answer came in time}]"},
	} {
		known, edits := lastKnown{}, []historyEdit{}
		for _, change := range append([]change{same}, c.states...) {
			report := storetest.Described("a.test", 500)
			s := stargazer.Server{Status: stargazer.Up, Description: report.Description, Location: report.Location}
			s.Title, s.Version, s.Registration, s.Protocols = "Harbour", "4.4.3+harbour", "approval", "activitypub"
			change(&s)
			edits = append(edits, known.update(serverView{Server: s.Kept()})...)
		}
		if got := fmt.Sprint(edits); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAServersPageShowsItsRegistrationProtocolsAndOutage(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	visitAs(db, "a.test", 5000, func(r *stargazer.Report) {
		d := &r.Description
		d.Registration, d.Protocols, d.HalfYearActive, d.Comments = "approval", "diaspora activitypub", stargazer.CountOf(1410), stargazer.CountOf(7321)
	})
	db.Visit(stargazer.Report{Host: "a.test", Outcome: stargazer.Failed, Fault: stargazer.DownCertificate})
	serve(t, db).expect("/servers/a.test", http.StatusOK,
		"on approval", "activitypub, diaspora", "1,410", "7,321", "Down since", "failed: its TLS certificate could not be verified.")
}
