package traffic

import (
	"cmp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Link says that a name stands for a server.
type Link struct {
	To stargazer.Host
	// Claimed is set if only that server says so, by giving the name as the domain of its accounts.
	Claimed bool
	// ToServer is set if the census knows To as a server. Otherwise it may be where parked domains lead.
	ToServer bool
}

// Joined makes one partner of those whose names lead to one server, and returns them by host.
func Joined(list []Partner, links map[stargazer.Host]Link) []Partner {
	if len(links) == 0 {
		return list
	}
	byHost := make(map[stargazer.Host]*Partner, len(list))
	for i := range list {
		byHost[list[i].Host] = &list[i]
	}
	names := map[stargazer.Host][]*Partner{}
	for i := range list {
		server := serverOf(list[i].Host, links, byHost)
		names[server] = append(names[server], &list[i])
	}
	joined := make([]Partner, 0, len(names))
	for server, parts := range names {
		if len(parts) == 1 { // It keeps the name that our server knows it by.
			joined = append(joined, *parts[0])
		} else {
			joined = append(joined, joinedAs(server, parts))
		}
	}
	slices.SortFunc(joined, func(a, b Partner) int { return cmp.Compare(a.Host, b.Host) })
	return joined
}

// serverOf follows a name's links. Of names that lead to each other, the first in the alphabet stands for all.
func serverOf(name stargazer.Host, links map[stargazer.Host]Link, partners map[stargazer.Host]*Partner) stargazer.Host {
	way := []stargazer.Host{name}
	for range stargazer.LongestChain {
		link := links[name]
		if link.To == "" || !link.ToServer && partners[link.To] == nil || !link.believable(name, partners) {
			break
		}
		if i := slices.Index(way, link.To); i >= 0 {
			return slices.Min(way[i:])
		}
		name, way = link.To, append(way, link.To)
	}
	return name
}

// believable guards against names that lead to a stranger, as anyone's can. Across domains, a link holds only for
// a name with no inbox of its own, and a claim only if the server does not send under its own name.
func (l Link) believable(name stargazer.Host, partners map[stargazer.Host]*Partner) bool {
	own, server := partners[name], partners[l.To]
	hasInbox, claimantSends := own != nil && own.Outcomes.count() > 0, l.Claimed && server != nil && !server.LastReceived.IsZero()
	return l.To.Domain() == name.Domain() || !hasInbox && !claimantSends
}

// joinedAs takes each direction's state from the name that has most of this week's deliveries in it.
func joinedAs(server stargazer.Host, parts []*Partner) Partner {
	most := func(of func(PartnerDay) int32, last func(*Partner) time.Time) *Partner {
		return slices.MaxFunc(parts, func(a, b *Partner) int {
			return cmp.Or(cmp.Compare(of(a.Trend.Week()), of(b.Trend.Week())), last(a).Compare(last(b)))
		})
	}
	sender := most(func(d PartnerDay) int32 { return d.Received + d.Refused }, func(p *Partner) time.Time { return p.LastReceived })
	whole := Partner{Contact: most(func(d PartnerDay) int32 { return d.Sent }, func(p *Partner) time.Time { return stargazer.Later(p.LastDelivered, p.Failures.Last) }).Contact}
	whole.Host, whole.DaysHeard, whole.Refusals, whole.Refusing = server, sender.DaysHeard, sender.Refusals, sender.Refusing
	for _, part := range parts {
		whole.FirstSeen = earlier(whole.FirstSeen, part.FirstSeen)
		whole.LastReceived, whole.LastDelivered = stargazer.Later(whole.LastReceived, part.LastReceived), stargazer.Later(whole.LastDelivered, part.LastDelivered)
		for day := range whole.Trend {
			whole.Trend[day].Add(part.Trend[day])
		}
		if part.Host != server {
			whole.OtherNames = append(whole.OtherNames, part.Host)
		}
	}
	// No single name showed that the server was still sending, so that a 404 or 410 was about one account.
	whole.Failures.Alive = whole.LastReceived.After(whole.Failures.Since.Add(-24 * time.Hour))
	if Commonest(whole.Failures.Kinds) == InboxGone && whole.Failures.Alive && !whole.Failures.exceedsOneDelivery() {
		whole.FailingSince = time.Time{}
	}
	return whole
}
