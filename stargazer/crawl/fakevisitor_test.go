package crawl_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/netip"
	"strings"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
)

// fakeVisitor is a fediverse with no network, for tests of the order of visits that
// need thousands of them. A name's first word says how it behaves.
type fakeVisitor struct {
	lists      map[stargazer.Host][]stargazer.Host
	visited    []stargazer.Host
	lanes      map[queue.Lane]int
	noRoute    bool
	oneAddress bool  // for everybody
	lookUp     error // if set, the answer to every look-up
}

func newFakeRig(t *testing.T, db *storetest.DB, lists map[stargazer.Host][]stargazer.Host, seeds ...stargazer.Host) (*rig, *fakeVisitor) {
	p := &fakeVisitor{lists: lists, lanes: map[queue.Lane]int{}}
	r := newRig(t, db, p, seeds...)
	r.config.Observe = func(lane queue.Lane, _ stargazer.Report) { p.lanes[lane]++ }
	r.restart()
	return r, p
}

// is skips "any-", which keeps the crawler from learning the word itself.
func is(host stargazer.Host, word string) bool {
	return strings.HasPrefix(strings.TrimPrefix(string(host), "any-"), word)
}

func (p *fakeVisitor) LookUp(_ context.Context, host stargazer.Host) ([]netip.Addr, error) {
	sum := sha256.Sum256([]byte(host))
	switch {
	case p.lookUp != nil:
		return nil, p.lookUp
	case is(host, "absent"):
		return nil, stargazer.ErrNoSuchName
	case is(host, "lame"):
		return nil, errors.New("its name servers fail")
	case p.oneAddress || strings.Contains(string(host), "herd"):
		clear(sum[:])
	}
	return []netip.Addr{netip.AddrFrom4([4]byte{127, sum[0], sum[1], sum[2]})}, nil
}

func (p *fakeVisitor) Visit(_ context.Context, plan stargazer.Plan) stargazer.Report {
	p.visited = append(p.visited, plan.Host)
	switch {
	case p.noRoute || is(plan.Host, "silent"):
		return stargazer.Report{Host: plan.Host, Outcome: stargazer.Unreachable}
	case is(plan.Host, "dead"):
		return stargazer.Report{Host: plan.Host, Outcome: stargazer.Failed}
	}
	report := storetest.Described(plan.Host, 50)
	if is(plan.Host, "big") {
		report = bigServer(plan.Host)
	}
	if plan.ReadPeers {
		report.Peers = p.lists[plan.Host]
	}
	return report
}

// count is how many visits went to names that hold the text.
func (p *fakeVisitor) count(text string) (n int) {
	for _, host := range p.visited {
		if strings.Contains(string(host), text) {
			n++
		}
	}
	return n
}

// bigServer reports no posts, so that no two of a thousand are taken for twins.
func bigServer(host stargazer.Host) stargazer.Report {
	report := storetest.Described(host, 5000)
	report.Description.Posts = stargazer.Count{}
	return report
}
