package lab

import (
	"cmp"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// Report is what a visit at t would find, worked out without a request, so that
// months can be played in seconds. It has no steps and no reason.
func (f *Fediverse) Report(host stargazer.Host, t time.Time, memory stargazer.Memory) stargazer.Report {
	report := stargazer.Report{Host: host, Outcome: stargazer.NoSuchName}
	site, exists := f.Site(host, t)
	if !exists {
		return report
	}
	s, met := f.byHost[host], thrives
	if !t.Before(s.turns) {
		met = s.fate
	}
	switch {
	case met == optsOutByName:
		report.Outcome = stargazer.KeptOutByName
	case met == barsAllCrawlers, met == barsIndexers, met == sendsNoIndex, met == turnsPrivate:
		report.Outcome = stargazer.KeptOut
	case met == refusesRobots:
		report.Outcome, report.Memory.RobotsRefused = stargazer.RobotsUnread, true
		if memory.RobotsRefused {
			report.Outcome = stargazer.KeptOut
		}
	case met == closes:
		report.Outcome = stargazer.Ended
	case met == redirects:
		report.Outcome, report.PointsTo = stargazer.PointsElsewhere, s.other.host
	case site.Status != 0:
		report.Outcome = stargazer.RobotsUnread
	case site.Front == BotWall, site.program().nodeInfoAt == "":
		report.Outcome = stargazer.NotAServer
	case site.program().has(barsNodeInfo), site.front().barsUs(), site.NoFederation:
		report.Outcome = stargazer.KeptOut
	case site.program().barsLink():
		report.Outcome, report.Memory.BarredPath = stargazer.KeptOut, site.nodeInfoAt()
	default:
		if met == barsPeerList {
			site.Peers = nil
		}
		report = described(host, site)
		report.Location, report.NoHistory = s.location, met == barsArchivers
	}
	return report
}

func described(host stargazer.Host, site Site) stargazer.Report {
	p := site.program()
	site = p.reported(site)
	if p.has(barsAPI) && site.Robots == "" {
		p, site.Peers = plain, nil
	}
	report := stargazer.Report{Host: host, Outcome: stargazer.Described, Description: stargazer.Description{
		Software: strings.ToLower(site.Software), Version: site.Version, Title: site.Title,
		Accounts: site.Accounts, MonthlyActive: site.MonthlyActive, Posts: site.Posts, OpenRegistrations: site.OpenRegistrations,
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
