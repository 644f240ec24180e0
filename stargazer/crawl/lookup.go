package crawl

import (
	"context"
	"errors"
	"net/netip"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// reservedLookUps is the most that the last candidate's checks, the fallback
// and the check after a silent visit can take beyond the turn's own.
const reservedLookUps = 2 + controlNames

// lookUp returns the job with its addresses. A name that has none is recorded
// as absent, unless the fault may be ours.
func (c *chooser) lookUp(ctx context.Context, j *job) (*job, error) {
	if !c.taken {
		if err := c.Store.TakeTurn(ctx); err != nil {
			return nil, err
		}
		c.taken = true
	}
	var err error
	j.addresses, err = c.resolve(ctx, j.Host)
	reason, ours := "The name has no public address in DNS.", false
	switch {
	case errors.Is(err, stargazer.ErrNoSuchName):
		// Most unconfirmed names do not exist, so for them the resolver is believed if it worked a moment ago.
		proven := j.unconfirmed() && c.state.Turns < c.network.provenUntil
		ours = !proven && !c.resolverKnowsServers(ctx, j.Host)
	case err != nil:
		reason = "DNS fails for this name."
		if ours = !c.resolverAnswers(ctx, j.Host); !ours && !j.unconfirmed() {
			j.addresses, err = c.resolve(ctx, j.Host) // an outage may just have ended
			ours = err != nil && !c.resolverAnswers(ctx, j.Host)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case ours:
		c.faults++
		return nil, c.setStall(ctx, &c.network.dnsDown, true)
	case err == nil:
		c.network.resolved(j.Host)
		c.network.provenUntil = c.state.Turns + 2
		return j, c.setStall(ctx, &c.network.dnsDown, false)
	}
	if !j.unconfirmed() {
		c.Log.Info("no address", "host", j.Host, "reason", reason, "lane", j.lane)
	}
	if err := c.recordAbsent(ctx, j, reason); err != nil {
		return nil, err
	}
	return nil, c.setStall(ctx, &c.network.dnsDown, false)
}

func (c *chooser) recordAbsent(ctx context.Context, j *job, reason string) error {
	switch j.lane {
	case queue.SurveyLane:
		return c.Store.DrawnUnvisited(ctx, j.Host, queue.DrawAbsent)
	case queue.DiscoveryLane:
		if c.names.Learn(j.Candidate, stargazer.Report{Host: j.Host, Outcome: stargazer.NoSuchName}); j.surveyed != nil {
			return c.Store.DropName(ctx, j.Host)
		}
	default:
	}
	return c.Store.SaveAbsence(ctx, j.Host, reason)
}

func (c *chooser) resolve(ctx context.Context, host stargazer.Host) ([]netip.Addr, error) {
	if c.lookUps >= LookUpsPerSlot-1 {
		return nil, errors.New("no look-up left")
	}
	c.lookUps++
	return c.Visitor.LookUp(ctx, host)
}

// resolverAnswers asks for a name that no cache can hold. With no look-up left
// it says no, so that the fault counts as ours and no server is marked down.
func (c *chooser) resolverAnswers(ctx context.Context, failed stargazer.Host) bool {
	_, err := c.resolve(ctx, c.network.probeName(failed))
	return err == nil || errors.Is(err, stargazer.ErrNoSuchName)
}

// resolverKnowsServers guards against a resolver that denies every name.
func (c *chooser) resolverKnowsServers(ctx context.Context, denied stargazer.Host) bool {
	others := c.network.controlsBesides(denied)
	if c.checked || len(others) < controlNames {
		return true
	}
	for _, control := range others {
		if _, err := c.resolve(ctx, control); err == nil {
			c.checked = true
			return true
		}
	}
	return false
}
