package lab

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// Report is what a visit at t would find, worked out without a request, so that
// months can be simulated in seconds. It has no steps and no reason.
func (f *Fediverse) Report(host stargazer.Host, t time.Time, memory stargazer.Memory) stargazer.Report {
	report := stargazer.Report{Host: host, Outcome: stargazer.NoSuchName}
	site, exists := f.Site(host, t)
	if !exists {
		return report
	}
	site = site.withDefaults()
	switch p := site.program(); {
	case site.Status == http.StatusGone:
		report.Outcome = stargazer.Ended
	case site.Status != 0:
		report.Outcome, report.Fault = stargazer.RobotsUnread, stargazer.DownServerError
	case site.RedirectTo != "":
		report.Outcome, report.PointsTo = stargazer.PointsElsewhere, stargazer.Host(site.RedirectTo)
	case site.RobotsStatus != 0:
		report.Outcome, report.Memory.RobotsRefused = stargazer.RobotsUnread, true
		if memory.RobotsRefused {
			report.Outcome = stargazer.KeptOut
		}
	case site.Robots == stargazer.OptOutRules:
		report.Outcome = stargazer.KeptOutByName
	case site.Front == BotWall, site.NodeInfoAt == "":
		report.Outcome = stargazer.NotAServer
	case site.Robots == barEveryone, site.Robots == barIndexers, site.Header != nil, site.Private,
		p.has(barsNodeInfo), site.Front.barsUs(), site.NoFederation:
		report.Outcome = stargazer.KeptOut
	case p.barsLink():
		report.Outcome, report.Memory.BarredPath = stargazer.KeptOut, site.NodeInfoAt
	default:
		report = described(host, site)
		report.Location, report.NoHistory = f.Location(host), site.Robots == barArchivers
	}
	return report
}

func described(host stargazer.Host, site Site) stargazer.Report {
	p := site.program()
	if p.has(barsAPI) && site.Robots == p.robots {
		p, site.Peers = plain, nil
	} else if site.Robots == barPeerList {
		site.Peers = nil
	}
	report := stargazer.Report{Host: host, Outcome: stargazer.Described, Description: stargazer.Description{
		Software: strings.ToLower(site.Software), Version: site.Version, Title: site.Title,
		Accounts: site.Accounts, MonthlyActive: site.MonthlyActive, Posts: site.Posts, OpenRegistrations: site.OpenRegistrations,
		HalfYearActive: site.HalfYearActive, Comments: site.Comments, Protocols: site.program().protocolNames(),
		Registration: stargazer.RegistrationOf(site.OpenRegistrations, stargazer.Flag{Yes: site.Approval, Known: p.has(apiV1 | apiV2)}),
	}}
	if p.has(apiV1 | apiV2) {
		report.Description.Languages = strings.Join(site.Languages, " ")
		report.OwnDomain = cmp.Or(stargazer.Host(site.OwnDomain), host)
	}
	for _, peer := range site.Peers {
		if peer != string(host) { // a mirror serves a list that names it
			report.Peers = append(report.Peers, stargazer.Host(peer))
		}
	}
	if site.Peers != nil {
		report.Description.PeerCount = stargazer.CountOf(int64(len(site.Peers)))
	}
	return report
}
