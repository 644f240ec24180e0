package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/visit"
	"example.org/stargazer/web/internal/request"
)

const (
	usualNodeInfoPath = "/nodeinfo/2.0"
	// maxRobotsForm has room for all that a visit reads, with every byte escaped.
	maxRobotsForm        = 4 * stargazer.MaxRobotsBytes
	maxRefusedRobotsForm = 64 << 10
)

// robotsCheck is what the crawler would do with a robots.txt.
type robotsCheck struct {
	Text, NodeInfoPath string
	NotLinked          string // another of our documents, whose path was given as that of NodeInfo
	Refused            bool   // the page's notice is about this form

	visit.Rehearsal
	Cut   bool // the text goes on past what is read
	Paths []robotsPath
}

type robotsPath struct {
	Path, Purpose string
	Allowed, Read bool
}

func (s *side) checkRobots(w http.ResponseWriter, r *http.Request) error {
	refusal, limit := s.admit(r, robotsLimit), int64(maxRobotsForm)
	if refusal != nil { // The form is read only to be shown again, which must stay cheap.
		limit = maxRefusedRobotsForm
	}
	refusal = cmp.Or(refusal, readForm(w, r, limit))
	text := strings.ReplaceAll(r.PostForm.Get("robots"), "\r\n", "\n") // A browser sends each line's end as two bytes.
	linked := cmp.Or(strings.TrimSpace(r.PostForm.Get("nodeinfo")), usualNodeInfoPath)
	switch {
	case refusal != nil:
	case !r.PostForm.Has("robots"):
		refusal = request.BadParameter("robots", "is missing", "The form came without a robots.txt. Paste yours into the box.")
	case linked[0] != '/' && !strings.Contains(linked, "://") || len(linked) > request.MaxParameter:
		linked = request.WithoutPeople(linked)
		refusal = request.BadParameter("nodeinfo", "is no path", "That is not the path of a NodeInfo document. Type one such as "+usualNodeInfoPath+", or the whole link.")
	default:
		return s.showOperators(w, r, operatorsPage{Robots: robotsCheckOf(r.Context(), text, linked, s.config.Crawl)}, "")
	}
	typed := robotsCheck{Refused: true, Text: strings.ToValidUTF8(text, "\uFFFD"), NodeInfoPath: linked}
	return s.showOperators(w, r, operatorsPage{Answer: s.answerOf(w, r, refusal), Robots: typed}, "")
}

func robotsCheckOf(ctx context.Context, text, linked string, crawl bool) robotsCheck {
	var notLinked string
	fixedPaths := []string{stargazer.RobotsPath, stargazer.WellKnownPath, stargazer.InstanceV2Path, stargazer.InstanceV1Path, stargazer.PeersPath}
	if link, err := url.Parse(linked); err == nil && link.RawQuery == "" && slices.Contains(fixedPaths, path.Clean(link.Path)) {
		notLinked, linked = path.Clean(link.Path), usualNodeInfoPath
	}
	check := robotsCheck{
		Text: strings.ToValidUTF8(text, "\uFFFD"), NodeInfoPath: linked, NotLinked: notLinked,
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
