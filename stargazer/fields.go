package stargazer

import "fmt"

// Field is one thing that is known of a server. Storage, the API and the exports
// all take their columns from Fields.
type Field struct {
	Name string // in the API and the exports; empty if it is in neither
	// Column is its name in the table of servers, and unless PresentOnly is set
	// in that of snapshots too. It is empty for a field that follows from others.
	Column      string
	PresentOnly bool
	Group       string // the object that holds it in the API, if any
	Words       bool   // it is text with spaces between words, and a list in the API
	// Of returns a pointer to its value: a *string, *Count, *Flag, *uint32 or
	// *time.Time. The value's zero is unknown.
	Of         func(*Server) any
	Definition string
}

var (
	notIfSmall = fmt.Sprintf(" Left out for a server with under %d accounts, of unknown size, or suspect.", SmallBelow)
	notIfCDN   = " Left out behind a CDN."
)

// Fields lists a server's fields in the order of the exports. Add a new one after
// the last that has a name, so that readers who go by position are not misled.
var Fields = []Field{
	{Name: "host", Of: func(s *Server) any { return (*string)(&s.Host) },
		Definition: "The server's name, in lower-case ASCII."},
	{Name: "status", Column: "status", Of: func(s *Server) any { return (*string)(&s.Status) },
		Definition: "up; down if the last visit failed, when the last description stays; or gone."},
	{Name: "software", Column: "software", Of: func(s *Server) any { return &s.Software },
		Definition: "The name of its software, in lower case."},
	{Name: "version", Column: "version", Of: func(s *Server) any { return &s.Version },
		Definition: "The version of its software. Of a small server, only the release and well-known build tags."},
	{Name: "title", Column: "title", Of: func(s *Server) any { return &s.Title },
		Definition: "Its title, without contact details and links." + notIfSmall},
	{Name: "languages", Column: "languages", Words: true, Of: func(s *Server) any { return &s.Languages },
		Definition: "Its language tags, in lower case, separated by spaces."},
	{Name: "accounts", Column: "accounts", Of: func(s *Server) any { return &s.Accounts },
		Definition: "The accounts that it reports."},
	{Name: "monthly_active", Column: "monthly_active", Of: func(s *Server) any { return &s.MonthlyActive },
		Definition: "The accounts that it reports as active in the last month."},
	{Name: "posts", Column: "posts", Of: func(s *Server) any { return &s.Posts },
		Definition: "The local posts that it reports."},
	{Name: "open_registrations", Column: "open_registrations", Of: func(s *Server) any { return &s.OpenRegistrations },
		Definition: "Whether it says that its registrations are open. Programs differ on whether that includes sign-up on approval."},
	{Name: "country", Column: "country", Group: "location", Of: func(s *Server) any { return &s.Location.Country },
		Definition: "The ISO 3166-1 alpha-2 code of the country where it is hosted." + notIfCDN},
	{Name: "city", Column: "city", Group: "location", Of: func(s *Server) any { return &s.Location.City },
		Definition: "The city where it is hosted." + notIfCDN + notIfSmall},
	{Name: "asn", Column: "asn", Group: "location", Of: func(s *Server) any { return &s.Location.ASN },
		Definition: "The number of the network that hosts it." + notIfCDN + notIfSmall},
	{Name: "network", Column: "network", Group: "location", Of: func(s *Server) any { return &s.Location.Network },
		Definition: "The name of that network." + notIfCDN + notIfSmall},
	{Name: "cdn", Column: "cdn", Group: "location", Of: func(s *Server) any { return &s.Location.CDN },
		Definition: "The content delivery network in front of it, if one was recognised."},
	{Name: "peer_count", Column: "peer_count", Of: func(s *Server) any { return &s.PeerCount },
		Definition: "The length of its list of peers."},
	{Name: "alias_of", Column: "alias_of", Of: func(s *Server) any { return (*string)(&s.AliasOf) },
		Definition: "The server that an alias stands for. Always empty in an export."},
	{Name: "suspect", Of: func(s *Server) any { return new(FlagOf(s.Suspect())) },
		Definition: "Whether its counts are in doubt, and so stay out of totals."},
	{Name: "suspect_reason", Column: "suspicion", Of: func(s *Server) any { return (*string)(&s.Suspicion) },
		Definition: "Why its counts are in doubt."},
	{Name: "first_seen", Column: "first_seen", PresentOnly: true, Of: func(s *Server) any { return &s.FirstSeen },
		Definition: "When it was first described."},
	{Name: "described_at", Column: "described_at", Of: func(s *Server) any { return &s.DescribedAt },
		Definition: "When this description was last read."},
	{Name: "last_visit", Column: "last_visit", PresentOnly: true, Of: func(s *Server) any { return &s.LastVisit },
		Definition: "When the last visit ended, whatever it found."},
	{Name: "half_year_active", Column: "half_year_active", Of: func(s *Server) any { return &s.HalfYearActive },
		Definition: "The accounts that it reports as active in the last half year."},
	{Name: "comments", Column: "comments", Of: func(s *Server) any { return &s.Comments },
		Definition: "The local comments that it reports, where its software tells them from posts."},
	{Name: "registration", Column: "registration", Of: func(s *Server) any { return (*string)(&s.Registration) },
		Definition: "How it takes new accounts: open, approval or closed. Unknown if it takes them and does not say whether they need approval."},
	{Name: "protocols", Column: "protocols", Words: true, Of: func(s *Server) any { return &s.Protocols },
		Definition: "The well-known protocols that it names, in lower case, separated by spaces."},
	{Name: "down_since", Column: "down_since", Of: func(s *Server) any { return &s.DownSince },
		Definition: "While it is down or gone, when the first of the failed visits ended."},
	{Name: "down_reason", Column: "down_reason", Of: func(s *Server) any { return (*string)(&s.DownReason) },
		Definition: "While it is down or gone, a code for why the latest visit failed."},
	{Name: "release", Of: func(s *Server) any { return new(s.Release()) },
		Definition: "The version without build tags, such as 4.4.3. A pre-release keeps its stage, as in 4.5.0-rc.1 or 4.5.0-nightly."},
	{Column: "upgraded_at", PresentOnly: true, Of: func(s *Server) any { return &s.UpgradedAt }},
	{Column: "ruling", PresentOnly: true, Of: func(s *Server) any { return (*string)(&s.Ruling) }},
}
