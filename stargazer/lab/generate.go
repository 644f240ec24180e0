package lab

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"golang.org/x/net/idna"

	"example.org/stargazer/stargazer"
)

const (
	population  = 300
	deadNames   = 24 // in peer lists, but never in DNS
	perIncident = 3  // servers to which each incident happens
)

// seedSizes stay under 100,000 accounts, because a larger server with only a few
// hundred peers would have its counts doubted.
var seedSizes = []float64{98_000, 64_000, 41_000, 27_000}

// By rank, the seeds come first, then the international names, the servers
// with an incident, and the ordinary ones.
var (
	firstWithIncident = len(seedSizes) + len(international)
	firstOrdinary     = firstWithIncident + perIncident*len(incidents)
)

// NewFediverse makes the same servers for the same seed. By the present, every
// server has started and every incident has happened.
func NewFediverse(seed uint64, present time.Time) *Fediverse {
	f := &Fediverse{start: present.Add(-History), byHost: map[stargazer.Host]*server{}}
	g := generator{rand.New(rand.NewPCG(seed, 0)), f.start, present}

	var known []*server
	for rank, name := range g.Perm(len(adjectives) * len(nouns))[:population+deadNames] {
		known = append(known, g.server(rank, name))
	}
	f.servers = known[:population]
	g.assign(f.servers)
	for rank, s := range f.servers {
		f.byHost[s.host] = s
		g.choosePeers(s, known, rank < len(seedSizes))
	}
	return f
}

// AddLongTail adds that many small servers, and as many dead names, which only the seeds list.
func (f *Fediverse) AddLongTail(servers int) {
	g := generator{rand.New(rand.NewPCG(uint64(servers), 1)), f.start, f.start.Add(History)}
	names := len(adjectives) * len(nouns)
	for i := range 2 * servers {
		s := g.server(population+i, i%names)
		s.host = stargazer.Host(fmt.Sprint(strings.TrimSuffix(string(s.host), ".test"), 2+i/names, ".test"))
		if s.size = math.Sqrt(s.size); g.IntN(2*servers-i) < population+servers-len(f.byHost) {
			f.byHost[s.host] = s
		}
		for _, seed := range f.servers[:len(seedSizes)] {
			seed.peers = append(seed.peers, s)
		}
	}
}

type generator struct {
	*rand.Rand
	start, present time.Time
}

func (g generator) server(rank, name int) *server {
	p, r := g.program(rank), weighted(g, regions, func(r *region) int { return r.share })
	s := &server{
		program: p,
		born:    g.between(g.start.Add(-3*History), g.start),
		posts:   20 + 300*g.Float64(),
		lag:     time.Duration(g.ExpFloat64() * float64(70*day)),
	}
	switch {
	case rank < len(seedSizes):
		s.size = seedSizes[rank]
		s.lag /= 10
	case g.IntN(3) == 0:
		s.born = g.between(g.start, g.present.Add(-30*day))
		fallthrough
	default: // a long tail: most servers have a handful of accounts
		s.size = math.Pow(s.program.largest, math.Pow(g.Float64(), 1.6))
	}
	s.active = min(0.85, (0.4+g.Float64())*math.Pow(s.size, -0.16))
	open := s.size > 20 && g.IntN(3) > 0
	s.location = g.location(r)
	if rank >= firstOrdinary && p.setups != nil {
		s.before = pick(g, p.setups)
	}
	if s.location.CDN != "" && s.before.Front == "" && p.front == "" {
		s.before.Front = ManagedRobots
	}
	s.before.Software, s.before.Languages, s.before.OpenRegistrations = strings.ToLower(p.name), []string{r.language}, stargazer.FlagOf(open)
	s.before.Approval = open && name%3 == 0
	g.name(s, r, name)
	return s
}

// program draws in proportion to the real numbers of servers. The last servers run
// one program each, so that even the rarest appears.
func (g generator) program(rank int) *program {
	switch last := population - 1 - rank; {
	case rank < firstWithIncident, rank >= firstOrdinary-perIncident && rank < firstOrdinary:
		// The servers that inflate need a program that reports active accounts.
		return mastodon
	case last >= 0 && last < len(programs):
		return programs[last]
	}
	for {
		// An incident would not show on a server that was never listed.
		if p := weighted(g, programs, func(p *program) int { return p.servers }); rank >= firstOrdinary || p.listed() {
			return p
		}
	}
}

func (g generator) name(s *server, r *region, number int) {
	adjective, noun := number/len(nouns), number%len(nouns)
	s.before.Title = adjectives[adjective] + " " + nouns[noun]
	name := strings.ToLower(adjectives[adjective] + pick(g, []string{"", "-"}) + nouns[noun])
	s.host = stargazer.Host(pick(g, []string{"", "", "", s.program.prefix + "."}) + name + ".test")
	if r.firstWords != "" && g.IntN(4) > 0 {
		s.before.Title = pick(g, strings.Split(r.firstWords, "|")) + pick(g, strings.Split(r.lastWords, "|"))
	}
}

func (g generator) location(r *region) stargazer.Location {
	if g.IntN(6) == 0 {
		return stargazer.Location{CDN: pick(g, cdns)}
	}
	// The lesser of two draws, so that a few networks hold most servers.
	network := min(g.IntN(len(networks)), g.IntN(len(networks)))
	return stargazer.Location{Country: r.country, City: pick(g, r.cities), ASN: firstASN + uint32(network), Network: networks[network]}
}

// assign hands out the international names and the incidents, in order of rank.
func (g generator) assign(servers []*server) {
	for i, named := range international {
		s := servers[len(seedSizes)+i]
		ascii, _ := idna.Punycode.ToASCII(named.name)
		s.host, s.before.Title, s.size = stargazer.Host(ascii), named.title, 1500
	}
	for i, s := range servers[firstWithIncident:firstOrdinary] {
		s.after, s.other = s.before, servers[g.IntN(len(seedSizes))]
		s.born = g.between(g.start.Add(-History), g.start)
		s.changedAt = g.between(g.start, g.present.Add(-21*day))
		incidents[i/perIncident](s)
	}
}

func (g generator) choosePeers(s *server, known []*server, knowsAll bool) {
	if !s.program.has(peerList) {
		return
	}
	count := len(known)
	if !knowsAll {
		count = 5 + g.IntN(10+int(20*math.Log(s.size)))
	}
	for _, at := range g.Perm(len(known))[:count] {
		if known[at] != s {
			s.peers = append(s.peers, known[at])
		}
	}
}

func (g generator) between(from, to time.Time) time.Time {
	return from.Add(time.Duration(g.Int64N(int64(to.Sub(from)))))
}

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

func weighted[T any](g generator, from []T, share func(T) int) T {
	total := 0
	for _, item := range from {
		total += share(item)
	}
	at := 0
	for drawn := g.IntN(total); drawn >= share(from[at]); at++ {
		drawn -= share(from[at])
	}
	return from[at]
}
