package store

import (
	"context"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// Ping makes a small write, which a locked database or a full disk refuses.
func (s *Store) Ping(ctx context.Context) error {
	if format, err := s.storedFormat(s.read(ctx)); err == nil && format > Format { // The write may fail in any way then.
		return &FormatError{format}
	}
	return s.write(ctx, "try a write", func(t tx) error { return t.exec("UPDATE state SET pings = pings + 1") })
}

// Figures are bare counts for monitoring.
type Figures struct {
	Servers stargazer.Counts[stargazer.Status]
	traffic.Traffic
}

// Figures counts servers, and one day's traffic.
func (s *Store) Figures(ctx context.Context, day stargazer.Day) (f Figures, err error) {
	db := s.read(ctx)
	var status stargazer.Status
	var n int64
	err = db.each([]any{&status, &n}, func() error { f.Servers.Add(status, n); return nil },
		"SELECT status, count(*) FROM servers WHERE first_seen IS NOT NULL OR status <> 'down' GROUP BY status")
	if err == nil {
		err = db.row("SELECT traffic FROM exchange_days WHERE day = $1", day).Scan(asJSON(&f.Traffic))
	}
	return f, failed("count servers and traffic", unlessMissing(err))
}

// Traded reports whether any delivery came to our inbox since a day, and whether any was sent.
func (s *Store) Traded(ctx context.Context, since stargazer.Day) (received, sent bool, err error) {
	days, err := s.read(ctx).dayRows("day >= $1", since)
	for _, day := range days {
		received, sent = received || len(day.Received)+len(day.Refused) > 0, sent || len(day.Sent) > 0
	}
	return received, sent, failed("read the days of exchange", err)
}
