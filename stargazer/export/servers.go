package export

import (
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
)

type server = stargazer.Server

var (
	notIfSmall = fmt.Sprintf(" Left out for a server with under %d accounts, of unknown size, or suspect.", stargazer.SmallBelow)
	notIfCDN   = " Left out behind a CDN."
)

// Servers is the census: one row for each listed server.
var Servers = withRows(Table{
	Name: "servers", Key: []string{"host"},
	Definition: "The census: one row for each server that was described at least once, without aliases and opt-outs.",
}, Source.Servers, serverColumns)

var serverColumns = []column[server]{
	text("host", "The server's name, in lower-case ASCII.",
		func(s *server) string { return string(s.Host) }),
	text("status", "up; down if the last visit failed, when the last description stays; or gone.",
		func(s *server) string { return string(s.Status) }),
	text("software", "The name of its software, in lower case.",
		func(s *server) string { return s.Software }),
	text("version", "The version of its software. Of a small server, only the release and well-known build tags.",
		func(s *server) string { return s.Version }),
	text("title", "Its title, without contact details and links."+notIfSmall,
		func(s *server) string { return s.Title }),
	text("languages", "Its language tags, in lower case, separated by spaces.",
		func(s *server) string { return s.Languages }),
	count("accounts", "The accounts that it reports.",
		func(s *server) stargazer.Count { return s.Accounts }),
	count("monthly_active", "The accounts that it reports as active in the last month.",
		func(s *server) stargazer.Count { return s.MonthlyActive }),
	count("posts", "The local posts that it reports.",
		func(s *server) stargazer.Count { return s.Posts }),
	flag("open_registrations", "Whether it takes new accounts.",
		func(s *server) stargazer.Flag { return s.OpenRegistrations }),
	text("country", "The ISO 3166-1 alpha-2 code of the country where it is hosted."+notIfCDN,
		func(s *server) string { return s.Location.Country }),
	text("city", "The city where it is hosted."+notIfCDN+notIfSmall,
		func(s *server) string { return s.Location.City }),
	count("asn", "The number of the network that hosts it."+notIfCDN+notIfSmall,
		func(s *server) stargazer.Count {
			return stargazer.Count{N: int64(s.Location.ASN), Known: s.Location.ASN != 0}
		}),
	text("network", "The name of that network."+notIfCDN+notIfSmall,
		func(s *server) string { return s.Location.Network }),
	text("cdn", "The content delivery network in front of it, if one was recognised.",
		func(s *server) string { return s.Location.CDN }),
	count("peer_count", "The length of its list of peers.",
		func(s *server) stargazer.Count { return s.PeerCount }),
	text("alias_of", "The server that an alias stands for. Always empty in an export.",
		func(s *server) string { return string(s.AliasOf) }),
	flag("suspect", "Whether its counts are in doubt, and so stay out of totals.",
		func(s *server) stargazer.Flag { return stargazer.FlagOf(s.Suspect()) }),
	text("suspect_reason", "Why its counts are in doubt.",
		func(s *server) string { return string(s.Suspicion) }),
	instant("first_seen", "When it was first described.",
		func(s *server) time.Time { return s.FirstSeen }),
	instant("described_at", "When this description was last read.",
		func(s *server) time.Time { return s.DescribedAt }),
	instant("last_visit", "When the last visit ended, whatever it found.",
		func(s *server) time.Time { return s.LastVisit }),
}
