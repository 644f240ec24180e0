package visit

import (
	"net/url"
	"regexp"
	"strings"

	"example.org/stargazer/stargazer"
)

// document is a kind of thing that a visit reads.
type document struct {
	accept string
	limit  int64
	// paths matches the paths and queries at which servers keep it. Links and
	// redirects are followed to nothing else, so no server can lead us to its
	// accounts or posts. Its first group is the install folder.
	paths *regexp.Regexp
}

const (
	maxPathBytes = 200
	jsonTypes    = "application/json, application/jrd+json;q=0.9, */*;q=0.1"

	version = `v?\d{1,2}(?:[._-]\d){0,2}`
	// folders hold software, never people.
	folders = `(?:/(?:\.well-known|\.ghost|_?api|ap|apub|activitypub|activity-pub|federation|fediverse|fedi|instance|server|` +
		`wp-json|main|apps/social|apps?|ocs|rest|static|assets|public|meta|system|` +
		`index\.php|` + version + `(?:\.php)?))*`
	// installFolder is where a site may be installed, or a language's prefix: up to
	// three plain names. Only what is not ASCII may be escaped in them.
	installFolder = `((?:/(?:\w|%[89A-Fa-f][0-9A-Fa-f])(?:\.?(?:[\w-]|%[89A-Fa-f][0-9A-Fa-f]))*){0,3}?)`
	extension     = `(?:\.json|\.php)?/?`
	harmlessQuery = `(?:\?(?:_?format=json|(?:v|version|schema)=` + version + `))?`
	nodeInfoPath  = folders + `/(?:x-)?node[-_]?info(?:[-_.]?` + version + `)?(?:/(?:schema/)?` + version + `|/index|/discovery)?` + extension
	// WordPress without pretty links puts the path in a query.
	restRoute = folders + `/?\?rest_route=` + nodeInfoPath
)

var (
	robotsFile = document{"text/plain, */*;q=0.1", stargazer.MaxRobotsBytes + 1,
		pathPattern(folders + `(?:/robots(?:[-_.]?\w{1,12})?\.(?:txt|php)/?|/?\?robots=1)`)}
	nodeInfoDocument = document{jsonTypes, stargazer.MaxDocumentBytes, pathPattern(nodeInfoPath + harmlessQuery + `|` + restRoute)}
	instanceDocument = document{jsonTypes, stargazer.MaxDocumentBytes, pathPattern(folders + `/api/v[12]/instance` + extension + harmlessQuery)}
	peerList         = document{jsonTypes, stargazer.MaxPeersBytes, pathPattern(folders + `/api/v1/instance/peers` + extension + harmlessQuery)}

	// peoplesFolder matches the folders in which servers keep accounts and posts.
	// Many use a single letter for that.
	peoplesFolder = regexp.MustCompile(`(?i)/(?:(?:user|account|profile|actor|author|member|person|channel|video-channel|group|` +
		`post|note|notice|object|item|comment|video|tag|hashtag|timeline|collection)s?|people|status(?:es)?|activit(?:y|ies)|` +
		`directory|explore|search|inbox|outbox|followers|following|api|\w)(?:/|$)`)
	// wordPressRoute matches what follows the folder in which WordPress is installed.
	wordPressRoute = regexp.MustCompile(`^(?:/index\.php)?(?:/wp-json/|/?\?rest_route=)`)

	homePage     = regexp.MustCompile(`^/(?:index\.(?:html?|php))?$`)
	defaultPorts = map[string]string{"http": ":80", "https": ":443"}
	slashes      = regexp.MustCompile(`//+`)
)

func pathPattern(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^` + installFolder + `(?:` + pattern + `)$`)
}

// mayBeAt reports whether the document may be at a path. No other is ever asked for.
func (d document) mayBeAt(path string) bool {
	match := d.paths.FindStringSubmatch(path)
	if match == nil {
		return false
	}
	folder := match[1]
	if wordPressRoute.MatchString(path[len(folder):]) { // A blog may well be in /notes, and no account follows that.
		folder = folder[:max(strings.LastIndexByte(folder, '/'), 0)]
	}
	return !peoplesFolder.MatchString(folder)
}

// shown returns a path of the document without the name of its install folder.
func (d document) shown(path string) string {
	if match := d.paths.FindStringSubmatch(path); match != nil && match[1] != "" {
		return stargazer.HiddenFolder + path[len(match[1]):]
	}
	return path
}

func (v *visit) urlOf(path string) *url.URL {
	return &url.URL{Scheme: "https", Host: string(v.plan.Host), Path: path}
}

// follow resolves a link or a redirect to a URL that may be asked for.
func (v *visit) follow(from *url.URL, href string, doc document) (*url.URL, failure) {
	to, err := from.Parse(href)
	if err != nil || defaultPorts[to.Scheme] == "" || to.Hostname() == "" {
		return nil, errOtherPath
	}
	if host, _ := v.names.Parse(to.Hostname()); host != v.plan.Host {
		v.report.PointsTo, _ = v.names.Parse(strings.TrimSuffix(to.Host, defaultPorts[to.Scheme]))
		return nil, errElsewhere
	}
	if to.Port() != "" && to.Port() != "443" && ":"+to.Port() != defaultPorts[to.Scheme] {
		return nil, errOtherPort
	}
	// What is checked is what is sent: no pattern holds escaped ASCII, a dot segment
	// or a doubled slash, by which a path could also slip past robots.txt.
	next := v.urlOf(slashes.ReplaceAllString(to.Path, "/"))
	next.RawPath = slashes.ReplaceAllString(to.EscapedPath(), "/")
	next.RawQuery = strings.NewReplacer("%2F", "/", "%2f", "/").Replace(to.RawQuery)
	switch path := next.RequestURI(); {
	case homePage.MatchString(path):
		return nil, errHomePage
	case to.User != nil, len(path) > maxPathBytes, !doc.mayBeAt(path):
		return nil, errOtherPath
	}
	return next, ""
}

// withScheme mends a link that begins with a bare host name.
func (v *visit) withScheme(href string) string {
	if _, err := v.names.Parse(href); err == nil && !strings.Contains(href, "://") {
		return "https://" + href
	}
	return href
}
