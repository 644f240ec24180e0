package store

import (
	"cmp"
	"context"

	"example.org/stargazer/stargazer"
)

// Ruling returns the admin's word on a server's counts, if there is one.
func (s *Store) Ruling(ctx context.Context, host stargazer.Host) (stargazer.Ruling, error) {
	r, err := s.read(ctx).record(host)
	return r.Ruling, failed("read the ruling on "+string(host), err)
}

// Rule records the admin's word on a server's counts, or with no ruling leaves
// them to the rules again. It holds from now on, and returns the server as it
// then stands. For a name that is neither listed nor an alias it returns ErrNotFound.
func (s *Store) Rule(ctx context.Context, host stargazer.Host, ruling stargazer.Ruling) (ruled stargazer.Server, err error) {
	err = s.write(ctx, "rule on "+string(host), func(t tx) error {
		d := &directory{conn: t.conn}
		before := d.RecordOf(host)
		if !before.Listed() && before.Status != stargazer.Alias {
			return cmp.Or(d.err, ErrNotFound)
		}
		// What a doubt took from the latest reading, such as its title, is in the snapshot that first held it.
		after := before
		first, err := t.snapshotAt(host, before.DescribedAt)
		if d.note(err); first.Status != "" {
			after.Description, after.Location = first.Description, first.Location
		}
		if after = after.Ruled(ruling, d); d.err != nil {
			return d.err
		}
		if after, err = t.judgeNewDomain(after, before.Trust); err != nil {
			return err
		}
		ruled = after.Server
		return t.saveServer(before, after, before.NextMoment(t.now))
	})
	return ruled, err
}
