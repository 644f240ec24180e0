package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/visit"
	"example.org/stargazer/web/internal/request"
)

const (
	usualNodeInfoPath = "/nodeinfo/2.0"
	// maxRobotsForm has room for all that a visit reads, with every byte escaped.
	maxRobotsForm = 4 * stargazer.MaxRobotsBytes
)

// robotsCheck is what the crawler would do with a robots.txt.
type robotsCheck struct {
	Text, NodeInfoPath string

	visit.Rehearsal
	Cut   bool // the text goes on past what is read
	Paths []robotsPath
}

type robotsPath struct {
	Path, Purpose string
	Allowed, Read bool
}

func (s *side) checkRobots(w http.ResponseWriter, r *http.Request) error {
	if err := s.admit(r, robotsLimit); err != nil {
		return err
	}
	if err := readForm(w, r, maxRobotsForm); err != nil {
		return err
	}
	linked := cmp.Or(strings.TrimSpace(r.PostForm.Get("nodeinfo")), usualNodeInfoPath)
	switch {
	case !r.PostForm.Has("robots"):
		return request.BadParameter("robots", "must hold the text of a robots.txt")
	case linked[0] != '/' && !strings.Contains(linked, "://") || len(linked) > request.MaxParameter:
		return request.BadParameter("nodeinfo", "must be a path such as "+usualNodeInfoPath+", or the whole link")
	}
	return s.showOperators(w, r, operatorsPage{Robots: robotsCheckOf(r.Context(), r.PostForm.Get("robots"), linked, s.config.Crawl)}, "")
}

func robotsCheckOf(ctx context.Context, text, linked string, crawl bool) robotsCheck {
	check := robotsCheck{
		Text: strings.ToValidUTF8(text, "\uFFFD"), NodeInfoPath: linked,
		Rehearsal: visit.Rehearse(ctx, []byte(text), linked, crawl), Cut: len(text) > stargazer.MaxRobotsBytes,
	}
	for _, path := range []robotsPath{
		{Path: stargazer.RobotsPath, Purpose: "your rules"},
		{Path: stargazer.WellKnownPath, Purpose: "where NodeInfo is"},
		{Path: check.LinkedPath, Purpose: "software and counts"},
		{Path: stargazer.InstanceV2Path, Purpose: "title and languages"},
		{Path: stargazer.InstanceV1Path, Purpose: "the same, only if the one above gives nothing"},
		{Path: stargazer.PeersPath, Purpose: "other servers, only while the crawler is on"},
	} {
		if path.Path != "" {
			path.Allowed, path.Read = path.Path == stargazer.RobotsPath || check.Robots.Allows(path.Path), slices.Contains(check.Read, path.Path)
			check.Paths = append(check.Paths, path)
		}
	}
	return check
}
