package web

import (
	"cmp"
	"net/http"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/visit"
)

const (
	usualNodeInfoPath = "/nodeinfo/2.0"
	// maxRobotsForm has room for all that a visit reads, with every byte escaped.
	maxRobotsForm = 4 * stargazer.MaxRobotsBytes
)

// robotsCheck is what the crawler would do with a robots.txt.
type robotsCheck struct {
	Text, NodeInfoPath string

	visit.Robots
	visit.Verdict
	Cut   bool // the text goes on past what is read
	Paths []robotsPath
}

type robotsPath struct {
	Path, Purpose string
	Allowed, Read bool
}

func (s *Site) checkRobots(w http.ResponseWriter, r *http.Request) error {
	if err := s.admit(r, robotsLimit); err != nil {
		return err
	}
	if err := readForm(w, r, maxRobotsForm); err != nil {
		return err
	}
	linked := cmp.Or(strings.TrimSpace(r.PostForm.Get("nodeinfo")), usualNodeInfoPath)
	switch {
	case !r.PostForm.Has("robots"):
		return badParameter("robots", "must hold the text of a robots.txt")
	case linked[0] != '/' || len(linked) > maxParameter:
		return badParameter("nodeinfo", "must be a path such as "+usualNodeInfoPath)
	}
	return s.showOperators(w, r, operatorsPage{Robots: robotsCheckOf(r.PostForm.Get("robots"), linked, s.config.Crawl)}, "")
}

func robotsCheckOf(text, linked string, crawl bool) robotsCheck {
	robots := visit.ReadRobots([]byte(text))
	check := robotsCheck{
		Text: strings.ToValidUTF8(text, "\uFFFD"), NodeInfoPath: linked,
		Robots: robots, Verdict: robots.Judge(linked), Cut: len(text) > stargazer.MaxRobotsBytes,
	}
	goesOn := check.Outcome == ""
	path := func(path, purpose string, wanted bool) robotsPath {
		return robotsPath{Path: path, Purpose: purpose, Allowed: robots.Allows(path), Read: wanted && robots.Allows(path)}
	}
	check.Paths = []robotsPath{
		{Path: stargazer.RobotsPath, Purpose: "your rules", Allowed: true, Read: true},
		// A first visit learns of the linked path only by reading the well-known one.
		path(stargazer.WellKnownPath, "where NodeInfo is", robots.Judge("").Outcome == ""),
		path(linked, "software and counts", goesOn),
		path(stargazer.InstanceV2Path, "title and languages", goesOn),
		path(stargazer.InstanceV1Path, "the same, only if the one above gives nothing", goesOn),
		path(stargazer.PeersPath, "other servers, only while the crawler is on", goesOn && crawl),
	}
	return check
}
