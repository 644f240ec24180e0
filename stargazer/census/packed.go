package census

import (
	"time"
	"unique"

	"example.org/stargazer/stargazer"
)

// packedServer is a listed server in a third of the memory. It never changes, so
// censuses share it.
//
// The values that differ from server to server are members. All other fields are
// interned, so a new field is carried with no edit here. If few servers share its
// value, give it a member to save memory.
type packedServer struct {
	host        stargazer.Host
	title       string
	searchWords string // normalized: the title, and the name in its own script

	accounts, monthlyActive, posts, peers        int64 // -1 for unknown
	halfYearActive, comments                     int64
	upgradedAt                                   int64
	firstSeen, describedAt, lastVisit, downSince int64 // Unix milliseconds

	description unique.Handle[stargazer.Description] // without the members above
	rest        unique.Handle[stargazer.Server]      // without those and its Description
}

func pack(s stargazer.Server) *packedServer {
	p := &packedServer{host: s.Host, title: s.Title, searchWords: searchWords(s)}
	s.Host, s.Title = "", ""
	p.accounts, p.monthlyActive = takeCount(&s.Accounts), takeCount(&s.MonthlyActive)
	p.posts, p.peers = takeCount(&s.Posts), takeCount(&s.PeerCount)
	p.firstSeen, p.describedAt, p.lastVisit = take(&s.FirstSeen).UnixMilli(), take(&s.DescribedAt).UnixMilli(), take(&s.LastVisit).UnixMilli()
	p.halfYearActive, p.comments, p.downSince = takeCount(&s.HalfYearActive), takeCount(&s.Comments), take(&s.DownSince).UnixMilli()
	p.upgradedAt = take(&s.UpgradedAt).UnixMilli()
	p.description = unique.Make(take(&s.Description))
	p.rest = unique.Make(s)
	return p
}

// take returns a field's value and leaves zero in its place.
func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}

func takeCount(field *stargazer.Count) int64 {
	if count := take(field); count.Known {
		return count.N
	}
	return -1
}

func (p *packedServer) unpack() stargazer.Server {
	s := p.rest.Value()
	s.Description = p.description.Value()
	s.Host, s.Title = p.host, p.title
	s.Accounts, s.MonthlyActive = stargazer.CountOf(p.accounts), stargazer.CountOf(p.monthlyActive)
	s.Posts, s.PeerCount = stargazer.CountOf(p.posts), stargazer.CountOf(p.peers)
	s.FirstSeen, s.DescribedAt, s.LastVisit = time.UnixMilli(p.firstSeen).UTC(), time.UnixMilli(p.describedAt).UTC(), time.UnixMilli(p.lastVisit).UTC()
	s.HalfYearActive, s.Comments, s.DownSince = stargazer.CountOf(p.halfYearActive), stargazer.CountOf(p.comments), time.UnixMilli(p.downSince).UTC()
	s.UpgradedAt = time.UnixMilli(p.upgradedAt).UTC()
	return s
}
