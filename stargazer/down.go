package stargazer

import (
	"cmp"
	"time"
)

// DownReason is why a server is down, as a code. Empty is unknown.
type DownReason string

// The reasons. DownReasons explains them.
const (
	DownDNS           DownReason = "dns"
	DownRefused       DownReason = "refused"
	DownTimeout       DownReason = "timeout"
	DownCertificate   DownReason = "certificate"
	DownTLS           DownReason = "tls"
	DownServerError   DownReason = "server_error"
	DownBadAnswer     DownReason = "bad_answer"
	DownRateLimited   DownReason = "rate_limited"
	DownRobots        DownReason = "robots_txt"
	DownNoDescription DownReason = "no_description"
	DownElsewhere     DownReason = "elsewhere"
	DownGone          DownReason = "gone"
)

// DownReasonWords is a code with its meaning, which can follow a colon.
type DownReasonWords struct {
	Code  DownReason
	Words string
}

// DownReasons lists every code.
var DownReasons = []DownReasonWords{
	{DownDNS, "its name has no public address in DNS"},
	{DownRefused, "the connection was refused"},
	{DownTimeout, "no answer came in time"},
	{DownCertificate, "its TLS certificate could not be verified"},
	{DownTLS, "the TLS handshake failed"},
	{DownServerError, "it answered with a server error (5xx)"},
	{DownBadAnswer, "its answer was cut off, damaged or not HTTP"},
	{DownRateLimited, "it asked for fewer requests (429)"},
	{DownRobots, "its robots.txt was refused to us, or could not be read"},
	{DownNoDescription, "neither NodeInfo nor the instance API gave a description"},
	{DownElsewhere, "it leads to another host, which is not a listed server"},
	{DownGone, "it says that it has closed for good (410)"},
}

// Words returns the code's meaning, or nothing if the reason is unknown.
func (r DownReason) Words() string {
	for _, known := range DownReasons {
		if known.Code == r {
			return known.Words
		}
	}
	return ""
}

// impliedReasons are what an outcome proves by itself.
var impliedReasons = map[Outcome]DownReason{
	NoSuchName: DownDNS, Unreachable: DownTimeout, RobotsUnread: DownRobots,
	NotAServer: DownNoDescription, PointsElsewhere: DownElsewhere, Ended: DownGone,
}

// AfterFailure notes a visit that gave no description, in a server that already
// has its new status. An outage keeps its start when its reason changes.
func (s Server) AfterFailure(report Report, at time.Time) Server {
	if s.Status != Down && s.Status != Gone {
		s.DownSince, s.DownReason = time.Time{}, ""
		return s
	}
	if s.DownSince.IsZero() {
		s.DownSince = at
	}
	s.DownReason = cmp.Or(report.Fault, impliedReasons[report.Outcome])
	return s
}
