package stargazer

import (
	"strings"
	"time"
)

// Token is the name by which robots.txt addresses the crawler.
const Token = "Stargazer"

// OptOutRules are the robots.txt lines that keep the crawler out.
const OptOutRules = "User-agent: " + Token + "\nDisallow: /"

// An operator asks for removal with the TXT record OptOutValue at
// OptOutLabel.HOST.
const (
	OptOutLabel = "_stargazer"
	OptOutValue = "opt-out"
)

// The paths that a visit reads, beside the NodeInfo document that
// WellKnownPath links to.
const (
	RobotsPath     = "/robots.txt"
	WellKnownPath  = "/.well-known/nodeinfo"
	InstanceV2Path = "/api/v2/instance"
	InstanceV1Path = "/api/v1/instance"
	PeersPath      = "/api/v1/instance/peers"
)

// Limits of one visit. Sizes count unpacked bytes.
const (
	MaxRobotsBytes   = 512 << 10
	MaxDocumentBytes = 5 << 20
	MaxPeersBytes    = 32 << 20
	MaxRedirects     = 5
	RequestTimeout   = 30 * time.Second
	MaxCrawlDelay    = 10 * time.Minute
	MaxRetryAfter    = 365 * 24 * time.Hour
)

// A registrable domain gets MissesPerDomain visits a week that describe
// nothing, and MissesPerLiveServer more for each live server there, so that
// nobody can aim the crawler at a third party by listing its subdomains.
const (
	MissesPerDomain     = 5
	MissesPerLiveServer = 3
)

// Schedule is how often the crawler may visit.
type Schedule struct {
	Pace    time.Duration // between any two visits
	Revisit time.Duration // between two visits to one server
}

// Promised is the fastest schedule allowed outside a lab.
var Promised = Schedule{Pace: time.Minute, Revisit: 7 * 24 * time.Hour}

// Leeway is how long after its claim a visit is taken to have arrived, unless it
// is known to have been sooner. A slower connection must not hold up the next.
func (s Schedule) Leeway() time.Duration { return min(2*time.Second, s.Pace) }

// FirstWeeks is how long a new crawl takes to learn of most servers.
func (s Schedule) FirstWeeks() time.Duration { return 4 * s.Revisit }

// MaxLag is how far an answer may lag behind the database, opt-outs aside.
func (s Schedule) MaxLag() time.Duration { return max(s.Pace, time.Second) }

// UserAgent names the crawler and the page that explains it.
func UserAgent(version, publicURL string) string {
	return Token + "/" + version + " (+" + strings.TrimRight(publicURL, "/") + "/stargazing)"
}
