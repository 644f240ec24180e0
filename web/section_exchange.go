package web

import (
	"context"
	"time"
)

const (
	busiestRows = 10
	failingRows = 10
	failingDays = 7
)

// exchangeSection is the front page's exchange: the latest day that was
// counted, and the days before it.
type exchangeSection struct {
	dayView
	Counting    bool
	Chart       dayChart
	Failing     []traffic // on the private side
	FailingDays int64
}

func (s *Site) exchangeSection(ctx context.Context, page frame, now time.Time) (exchangeSection, error) {
	history, err := s.ledger.history(ctx, now)
	if err != nil {
		return exchangeSection{}, err
	}
	latest, err := s.ledger.day(ctx, s.ledger.newest(now), now)
	if err == nil && !latest.Counted && len(history) > 0 {
		latest, err = s.ledger.day(ctx, history[len(history)-1].Day, now)
	}
	if err != nil {
		return exchangeSection{}, err
	}
	section := exchangeSection{
		dayView: s.dayView(page, latest, now, 0, busiestRows), Counting: s.config.Tap || s.config.EventsOn,
		Chart: chartOf(history, latest, now), FailingDays: failingDays,
	}
	if !s.private {
		return section, nil
	}
	failing, err := s.ledger.failing.get(ctx, now)
	for _, partner := range failing {
		section.Failing = append(section.Failing, trafficOf(partner, true))
	}
	return section, err
}
