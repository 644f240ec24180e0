package crawl

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

const (
	// controlNames is how many names that resolved must all be denied before the
	// resolver is blamed.
	controlNames = 3
	// Silence from this many servers in a row, or this many hosts of any kind,
	// is taken for a fault in our own network.
	silentServers = 3
	silentHosts   = 20
)

// network tells faults of our own DNS or connection from those of other servers.
type network struct {
	provenUntil int64 // the turn before which the resolver is trusted; only the loop uses it

	mu       sync.Mutex
	latest   []stargazer.Host         // names that resolved, newest first
	silences int                      // visits in a row to which no packet came back
	held     []finished               // those of them that went to servers
	contacts int64                    // visits that got an answer
	excused  map[stargazer.Host]int64 // contacts when a server's silence was put down to us
	// The crawl is stalled while either of these is set.
	dnsDown, routeDown bool
	reported           bool // the store knows whether it is
}

func (n *network) resolved(host stargazer.Host) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.latest, host) {
		n.latest = append([]stargazer.Host{host}, n.latest[:min(len(n.latest), controlNames)]...)
	}
}

func (n *network) controlsBesides(host stargazer.Host) []stargazer.Host {
	n.mu.Lock()
	defer n.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(n.latest), func(h stargazer.Host) bool { return h == host })
	return others[:min(len(others), controlNames)]
}

// probeName is a random name under a top-level domain that worked last.
func (n *network) probeName(fallback stargazer.Host) stargazer.Host {
	name := string(append(n.controlsBesides(""), fallback)[0])
	return stargazer.Host(strings.ToLower(rand.Text()) + name[strings.LastIndexByte(name, '.'):])
}

// noteSharedState notes a stall that another process reported, so that a success here ends it.
func (n *network) noteSharedState(state queue.CrawlState) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.reported = n.reported && state.StalledSince.IsZero()
}

// setStall sets dnsDown or routeDown, and tells the log and the store of a change.
func (c *Crawler) setStall(ctx context.Context, cause *bool, on bool) error {
	n := &c.network
	n.mu.Lock()
	defer n.mu.Unlock()
	was := n.dnsDown || n.routeDown
	*cause = on
	stalled := n.dnsDown || n.routeDown
	if stalled != was {
		n.reported = false
		if stalled {
			c.Log.Warn("the crawl is stalled: our own DNS or network is failing")
		} else {
			c.Log.Info("the crawl goes on")
		}
	}
	if n.reported && !stalled {
		return nil
	}
	err := c.Store.SetStalled(ctx, stalled)
	n.reported = err == nil
	return err
}

// judgeSilence returns the visits that can be recorded now. A server from which
// no packet came back is marked down only once a later visit shows that our own
// network works.
func (c *Crawler) judgeSilence(ctx context.Context, f finished) []finished {
	if f.report.Outcome == stargazer.Interrupted || f.report.Outcome == stargazer.BeyondReach {
		return []finished{f}
	}
	silent, offline := f.report.Outcome == stargazer.Unreachable, false
	if silent {
		_, err := c.Visitor.LookUp(ctx, c.network.probeName(f.Host))
		offline = err != nil && !errors.Is(err, stargazer.ErrNoSuchName)
	}
	ready, stalled := c.network.settle(f, silent, offline)
	if err := c.setStall(ctx, &c.network.routeDown, stalled); err != nil && ctx.Err() == nil {
		c.Log.Error("the page may be wrong about a stall", "error", err)
	}
	return ready
}

// settle is the part of judgeSilence that needs the lock.
func (n *network) settle(f finished, silent, offline bool) (ready []finished, stalled bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	excusedAt, excused := n.excused[f.Host]
	delete(n.excused, f.Host)
	if !silent {
		n.contacts++
		ready, n.held, n.silences = append(n.held, f), nil, 0
		return ready, false
	}
	stalled = offline || n.routeDown
	if excused && excusedAt < n.contacts && !stalled { // silent twice, while others answered
		return []finished{f}, false
	}
	// An unconfirmed host's silence is recorded at once, since it cannot be wrongly
	// marked down, and the ranking must learn of a flood of silent names.
	if n.silences++; f.unconfirmed() && !stalled {
		ready = []finished{f}
	} else {
		n.held = append(n.held, f)
	}
	if stalled = stalled || len(n.held) >= silentServers || n.silences >= silentHosts; !stalled {
		return ready, false
	}
	for _, held := range n.held {
		if held.report.Outcome = stargazer.Interrupted; !held.unconfirmed() {
			n.excused[held.Host] = n.contacts
		}
		ready = append(ready, held)
	}
	n.held = nil
	return ready, true
}
