package store

import (
	"context"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
)

// neighbours sums the counts that the rules believe of the other servers under a host's domain.
func (c conn) neighbours(host stargazer.Host) (sums stargazer.Description, err error) {
	err = c.row(`SELECT CAST(sum(accounts) AS BIGINT), CAST(sum(monthly_active) AS BIGINT), CAST(sum(posts) AS BIGINT) FROM servers
		WHERE domain = $1 AND activity IS NOT NULL AND suspicion IS NULL AND ruling IS NULL AND host <> $2`, host.Domain(), host).
		Scan(&sums.Accounts, &sums.MonthlyActive, &sums.Posts)
	return sums, err
}

// Ruling returns the admin's word on a server's counts, if there is one.
func (s *Store) Ruling(ctx context.Context, host stargazer.Host) (stargazer.Ruling, error) {
	r, err := s.read(ctx).serverRow(host)
	if err != nil {
		return "", fmt.Errorf("read the ruling on %s: %w", host, err)
	}
	return r.Ruling, nil
}

// Rule records the admin's word on a server's counts, or with no ruling leaves
// them to the rules again. It holds from now on, and returns the server as it
// then stands. For a name that is neither listed nor an alias it returns ErrNotFound.
func (s *Store) Rule(ctx context.Context, host stargazer.Host, ruling stargazer.Ruling) (ruled stargazer.Server, err error) {
	err = s.write(ctx, "rule on "+string(host), func(t tx) error {
		before, err := t.serverRow(host)
		if err != nil {
			return err
		}
		if !before.Listed() && before.Status != stargazer.Alias {
			return ErrNotFound
		}
		after := before
		if after.Ruling = ruling; before.Listed() {
			if after.Server, err = t.rejudged(after); err != nil {
				return err
			}
		}
		ruled = after.Server
		return t.saveServer(before, after, later(t.now, before.LastVisit.Add(time.Millisecond)))
	})
	return ruled, err
}

// rejudged judges a server's latest reading again. What a doubt took from that
// reading, such as its title, comes back from the snapshot that first held it.
func (t tx) rejudged(r serverRow) (stargazer.Server, error) {
	var first stargazer.Server
	err := t.row("SELECT "+stateColumns+" FROM snapshots WHERE host = $1 AND observed_at <= $2 ORDER BY observed_at DESC LIMIT 1",
		r.Host, r.DescribedAt.UnixMilli()).Scan(stateFields(&first)...)
	if err == nil {
		r.Description, r.Location = first.Description, first.Location
	} else if !missing(err) {
		return r.Server, err
	}
	r.Suspicion = r.trust.Recall(r.Server)
	neighbours, err := t.neighbours(r.Host)
	return r.Judged(neighbours).Kept(), err
}
