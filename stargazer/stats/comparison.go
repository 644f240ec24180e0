package stats

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Comparison is what changed in a period, for all servers or for those of some programs.
type Comparison struct {
	Period
	Total    Ledger
	Software []*Ledger // the largest first
	// ReadAgain is the servers that count at the end, and whose reading was renewed in the period.
	ReadAgain Totals

	Risers, Fallers []Mover // by how much of a total each gained or lost
	Found, Lost     []Mover // the largest first
	LostServers     int64   // those that counted at some time in the period, and not at its end
	Outsized        []Outsized
}

// Mover is one server's part in a period. Its counts are those with which it last counted.
type Mover struct {
	Host                    stargazer.Host // empty if it may not be put forward
	Software                string
	Accounts, MonthlyActive stargazer.Count
	Changes                 Changes
	FoundAt, LostAt         time.Time
	LostAs                  stargazer.Exclusion
}

// Grown is the server's real growth in accounts or in active accounts. It is unknown if the server does not report them.
func (m Mover) Grown(measure Measure) stargazer.Count {
	grown, reported := m.Changes.Of(measure).Grown, m.MonthlyActive.Known
	if measure == Accounts {
		reported = m.Accounts.Known
	}
	return stargazer.Count{N: grown, Known: reported || grown != 0}
}

// RunsOtherSoftware is why a server is lost to a comparison of some programs, though it still counts.
const RunsOtherSoftware stargazer.Exclusion = "other_software"

// Comparer makes a Comparison from one pass over timelines.
type Comparer struct {
	result   Comparison
	only     []string // the programs; none for all
	featured func(stargazer.Host) bool
	software map[string]*Ledger
	movers   movers
}

// NewComparer returns a comparer whose lists name up to limit servers, all of them featured.
func NewComparer(period Period, software []string, limit int, featured func(stargazer.Host) bool) *Comparer {
	return &Comparer{Comparison{Period: period}, software, featured, map[string]*Ledger{}, newMovers(limit)}
}

// ledgers yields those that a server of some software is booked in.
func (c *Comparer) ledgers(software string) iter.Seq[*Ledger] {
	return func(yield func(*Ledger) bool) {
		if !c.includes(software) {
			return
		}
		if c.software[software] == nil {
			c.software[software] = &Ledger{Software: software}
		}
		_ = yield(&c.result.Total) && yield(c.software[software])
	}
}

func (c *Comparer) includes(software string) bool {
	return len(c.only) == 0 || slices.Contains(c.only, software)
}

// passage is one server on its way through the period.
type passage struct {
	Mover
	size                    Totals // its part in the totals of all servers
	begun, included, hidden bool   // the period has begun; it counted in it; it kept us out at the end
	readAt                  time.Time
	readAgain               bool
	comparedIn              []*int64 // the sums that hold its earlier size
}

// Add takes in one server.
func (c *Comparer) Add(timeline stargazer.Timeline) {
	var p passage
	for step := range stepsOf(timeline) {
		if step.at.After(c.result.At) {
			break
		}
		if step.at.After(c.result.From) {
			c.begin(&p)
		}
		c.take(&p, step)
	}
	if c.begin(&p); !p.included {
		return
	}
	if host := timeline.Snapshots[0].Host; !p.hidden && c.featured(host) {
		p.Host = host
	}
	if p.size[Servers] == 0 || !c.includes(p.Software) {
		c.result.LostServers++
	} else if p.LostAt, p.LostAs = (time.Time{}), ""; p.readAgain {
		c.result.ReadAgain = c.result.ReadAgain.After(p.size.moving(1))
	}
	c.movers.add(p.Mover)
}

func (c *Comparer) begin(p *passage) {
	if !p.begun && p.size[Servers] > 0 {
		for ledger := range c.ledgers(p.Software) {
			ledger.open(p.size)
			ledger.noteReports(&p.Mover)
			p.included = true
		}
	}
	p.begun = true
}

func (c *Comparer) take(p *passage, s step) {
	book := func(changes Changes) {
		if !p.begun || !c.includes(p.Software) {
			return
		}
		for ledger := range c.ledgers(p.Software) {
			ledger.book(s.at, changes)
			ledger.noteReports(&p.Mover)
		}
		if p.Changes, p.included = p.Changes.Plus(changes), true; changes.Servers.Found > 0 {
			p.FoundAt = s.at
		} else if changes.Servers.Moved < 0 {
			p.LostAt = s.at
		}
	}
	if s.counted {
		// A server that changes its software takes its size along, so that neither program grows by it.
		switches := s.server.Software != p.Software && p.size[Servers] > 0
		if switches {
			book(p.size.moving(-1))
		}
		p.Software, p.Accounts, p.MonthlyActive = s.server.Software, s.server.Accounts, s.server.MonthlyActive
		if switches {
			book(p.size.moving(1))
		}
		renewed := p.begun && !p.readAt.IsZero() && s.server.DescribedAt.After(stargazer.Later(p.readAt, c.result.From))
		if p.readAgain, p.readAt = p.readAgain || renewed, s.server.DescribedAt; renewed {
			c.noteCompared(p, s)
		}
	}
	if s.counted || p.size[Servers] > 0 {
		book(s.Changes)
	}
	p.size, p.hidden, p.LostAs = p.size.After(s.Changes), s.server.Status == "", cmp.Or(s.server.Uncounted(s.at), RunsOtherSoftware)
}

// noteCompared adds a server's size before its first new reading to its ledgers, once.
func (c *Comparer) noteCompared(p *passage, s step) {
	for ledger := range c.ledgers(p.Software) {
		for m, size := range p.size.After(s.Changes) {
			change, sum := s.Of(Measure(m)), &ledger.Compared[m]
			// A count that moves while its server stays was unknown at one of the two readings.
			if bothKnown := change.Moved == 0 || s.Servers.Moved != 0; bothKnown && size != change.Grown && !slices.Contains(p.comparedIn, sum) {
				*sum, p.comparedIn = *sum+size-change.Grown, append(p.comparedIn, sum)
			}
		}
	}
}

// Comparison returns the result.
func (c *Comparer) Comparison() *Comparison {
	result := c.result
	result.Software = slices.SortedFunc(maps.Values(c.software), func(a, b *Ledger) int {
		first, second := a.Before.After(a.Changes), b.Before.After(b.Changes)
		return cmp.Or(cmp.Compare(second[Servers], first[Servers]), cmp.Compare(a.Software, b.Software))
	})
	c.movers.fill(&result)
	return &result
}
