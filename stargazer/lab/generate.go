package lab

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"

	"example.org/stargazer/stargazer"
)

const (
	population = 300
	deadNames  = 24 // in peer lists, but never in DNS
	eachFate   = 3  // servers that meet each fate other than thriving
)

// giants stay under 100,000 accounts: more than that, with only a few hundred
// peers, would be a count to doubt.
var giants = []float64{98_000, 64_000, 41_000, 27_000}

// By rank, the giants come first, then the international names, the servers
// with a fate, and the ordinary ones.
var (
	firstFated    = len(giants) + len(international)
	firstOrdinary = firstFated + eachFate*int(inflates)
)

// NewFediverse makes the same servers for the same seed. By the present, every
// server has been born and has met its fate.
func NewFediverse(seed uint64, present time.Time) *Fediverse {
	f := &Fediverse{start: present.Add(-History), byHost: map[stargazer.Host]*server{}}
	g := generator{rand.New(rand.NewPCG(seed, 0)), f.start, present}

	var known []*server
	for rank, name := range g.Perm(len(adjectives) * len(nouns))[:population+deadNames] {
		known = append(known, g.server(rank, name))
	}
	f.servers = known[:population]
	g.seal(f.servers)
	for rank, s := range f.servers {
		f.byHost[s.host] = s
		g.introduce(s, known, rank < len(giants))
	}
	return f
}

type generator struct {
	*rand.Rand
	start, present time.Time
}

func (g generator) server(rank, name int) *server {
	s := &server{
		program: g.program(rank),
		region:  weighted(g, regions, func(r *region) int { return r.share }),
		born:    g.between(g.start.Add(-3*History), g.start),
		posts:   20 + 300*g.Float64(),
		lag:     time.Duration(g.ExpFloat64() * float64(70*day)),
	}
	switch {
	case rank < len(giants):
		s.size = giants[rank]
		s.lag /= 10
	case g.IntN(3) == 0:
		s.born = g.between(g.start, g.present.Add(-30*day))
		fallthrough
	default: // a long tail: most servers have a handful of accounts
		s.size = math.Pow(s.program.largest, math.Pow(g.Float64(), 1.6))
	}
	s.active = min(0.85, (0.4+g.Float64())*math.Pow(s.size, -0.16))
	s.open = s.size > 20 && g.IntN(3) > 0
	s.location = g.location(s.region)
	if rank >= firstOrdinary && s.program.setups != nil {
		s.setup = pick(g, s.program.setups)
	}
	if s.location.CDN != "" && s.setup.Front == "" && s.program.front == "" {
		s.setup.Front = ManagedRobots
	}
	g.name(s, name)
	return s
}

// program draws by the census's shares. The last servers run one program each,
// so that even the rarest is met.
func (g generator) program(rank int) *program {
	switch last := population - 1 - rank; {
	case rank < firstFated, rank >= firstOrdinary-eachFate && rank < firstOrdinary:
		// The servers that inflate need a program that reports active accounts.
		return mastodon
	case last >= 0 && last < len(programs):
		return programs[last]
	}
	for {
		// A fate would not show on a server that was never listed.
		if p := weighted(g, programs, func(p *program) int { return p.servers }); rank >= firstOrdinary || p.listed() {
			return p
		}
	}
}

func (g generator) name(s *server, number int) {
	adjective, noun := number/len(nouns), number%len(nouns)
	s.title = adjectives[adjective] + " " + nouns[noun]
	name := strings.ToLower(adjectives[adjective] + pick(g, []string{"", "-"}) + nouns[noun])
	s.host = stargazer.Host(pick(g, []string{"", "", "", s.program.prefix + "."}) + name + ".test")
	if r := s.region; r.firstWords != "" && g.IntN(4) > 0 {
		s.title = pick(g, strings.Split(r.firstWords, "|")) + pick(g, strings.Split(r.lastWords, "|"))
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

// seal deals out the fates and the international names. Giants are spared.
func (g generator) seal(servers []*server) {
	rest := servers[len(giants):]
	for _, named := range international {
		ascii, _ := idna.Punycode.ToASCII(named.name)
		rest[0].host, rest[0].title, rest[0].size = stargazer.Host(ascii), named.title, 1500
		rest = rest[1:]
	}
	for fate := thrives + 1; fate <= inflates; fate++ {
		for _, s := range rest[:eachFate] {
			s.fate, s.other = fate, servers[g.IntN(len(giants))]
			s.born = g.between(g.start.Add(-History), g.start)
			s.turns = g.between(g.start, g.present.Add(-21*day))
		}
		rest = rest[eachFate:]
	}
}

func (g generator) introduce(s *server, known []*server, knowsAll bool) {
	if !s.program.has(peerList) {
		return
	}
	count := len(known)
	if !knowsAll {
		count = 5 + g.IntN(10+int(20*math.Log(s.size)))
	}
	for _, at := range g.Perm(len(known))[:count] {
		s.peers = append(s.peers, known[at])
	}
	s.peers = slices.DeleteFunc(s.peers, func(peer *server) bool { return peer == s })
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
