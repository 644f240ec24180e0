package crawl

import (
	"context"
	"errors"

	"example.org/stargazer/stargazer"
)

// reservedLookUps is the most that the last candidate's checks, the fallback
// and the check after a silent visit can take beyond the turn's own.
const reservedLookUps = 2 + witnesses

// lookUp returns the job with its addresses. A name that has none is recorded
// as absent, unless the fault may be ours.
func (t *turn) lookUp(ctx context.Context, j *job) (*job, error) {
	if !t.taken {
		if err := t.Store.TakeTurn(ctx); err != nil {
			return nil, err
		}
		t.taken = true
	}
	err := t.resolve(ctx, j)
	reason, ours := "The name has no public address in DNS.", false
	switch {
	case errors.Is(err, stargazer.ErrNoSuchName):
		// Most strangers are absent, so for them a name that resolved a moment ago is proof enough.
		proven := j.stranger() && t.state.Turns < t.network.provenUntil
		ours = !proven && !t.resolverKnowsServers(ctx, j.host)
	case err != nil:
		reason = "DNS fails for this name."
		if ours = !t.resolverAnswers(ctx, j.host); !ours && !j.stranger() {
			err = t.resolve(ctx, j) // an outage may just have ended
			ours = err != nil && !t.resolverAnswers(ctx, j.host)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case ours:
		t.faults++
		return nil, t.setStall(ctx, dnsStall, true)
	case err == nil:
		t.network.resolved(j.host)
		t.network.provenUntil = t.state.Turns + 2
		return j, t.setStall(ctx, dnsStall, false)
	}
	if !j.stranger() {
		t.Log.Info("no address", "host", j.host, "reason", reason, "lane", j.lane)
	}
	if j.lane == stargazer.DiscoveryLane {
		t.names.learn(j.hints, stargazer.Report{Host: j.host, Outcome: stargazer.NoSuchName})
	}
	if err := t.Store.RecordAbsent(ctx, j.host, reason); err != nil {
		return nil, err
	}
	return nil, t.setStall(ctx, dnsStall, false)
}

func (t *turn) resolve(ctx context.Context, j *job) (err error) {
	if t.lookUps >= LookUpsPerSlot-1 {
		return errors.New("no look-up left")
	}
	t.lookUps++
	j.addresses, err = t.Visitor.LookUp(ctx, j.host)
	return err
}

// resolverAnswers asks for a name that no cache can hold. With no look-up left
// it says no, which blames nobody else.
func (t *turn) resolverAnswers(ctx context.Context, failed stargazer.Host) bool {
	err := t.resolve(ctx, &job{host: t.network.probeName(failed)})
	return err == nil || errors.Is(err, stargazer.ErrNoSuchName)
}

// resolverKnowsServers guards against a resolver that denies every name.
func (t *turn) resolverKnowsServers(ctx context.Context, denied stargazer.Host) bool {
	others := t.network.witnessesBesides(denied)
	if t.checked || len(others) < witnesses {
		return true
	}
	for _, witness := range others {
		if t.resolve(ctx, &job{host: witness}) == nil {
			t.checked = true
			return true
		}
	}
	return false
}
