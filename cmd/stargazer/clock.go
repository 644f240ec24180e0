package main

import (
	"context"
	"time"

	"example.org/stargazer/stargazer"
)

// keepTime has the store check its clock, and tells the admin what came of it.
func (s service) keepTime(ctx context.Context) {
	for doubted := time.Duration(0); ; {
		news, err := s.store.KeepTime(ctx)
		switch {
		case err != nil: // The crawl and the pages report a database that fails.
		case news.Believed != 0:
			s.log.Warn("the clock has kept its new time, and is now believed", "ahead_by", news.Believed.Round(time.Second))
		case news.Doubted != 0 && news.Doubted != doubted:
			s.log.Warn("the clock has jumped or the machine was off; the new time is believed if it lasts", "ahead_by", news.Doubted.Round(time.Second))
		}
		if doubted = news.Doubted; news.Rewound {
			s.log.Warn("a wrong clock had left times in the future; visits are now dated today, and days of exchange yet to come are dropped")
		}
		if (stargazer.SystemClock{}).Sleep(ctx, upkeepEvery) != nil {
			return
		}
	}
}
