package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// ErrPartnersArePrivate means that a crawl or a restore would publish our own server's partners.
var ErrPartnersArePrivate = errors.New("it would publish the partners of your server")

// crawlHistory reads a database of any format.
func (s *Store) crawlHistory(db conn, format int) (h queue.CrawlHistory, err error) {
	if format == 0 {
		return h, nil
	}
	err = db.Row(`SELECT EXISTS (SELECT 1 FROM visits) OR EXISTS (SELECT 1 FROM hosts WHERE last_visit IS NOT NULL)
		OR EXISTS (SELECT 1 FROM servers s JOIN hosts h ON h.host = s.host WHERE s.status = 'opted_out' AND NOT h.forgotten)`).Scan(&h.Visited)
	if err != nil {
		return h, err
	}
	if format < firstWithCrawled {
		h.Crawled, err = s.showsSignOfCrawl(db, format)
		return h, err
	}
	return h, db.Row("SELECT crawled FROM state").Scan(&h.Crawled)
}

// showsSignOfCrawl looks in an older format for anything that only the crawler leaves.
func (s *Store) showsSignOfCrawl(db conn, format int) (found bool, err error) {
	if format < firstWithExchange {
		return true, nil
	}
	now, err := s.wall(db)
	if err != nil {
		return false, err
	}
	var lastVisit time.Time
	if err := db.Row("SELECT last_claim FROM state").Scan(stamp{&lastVisit}); err != nil {
		return false, err
	}
	signs := `EXISTS (SELECT 1 FROM sources) OR EXISTS (SELECT 1 FROM hints) OR EXISTS (SELECT 1 FROM hosts WHERE lane = 'seed')
		OR EXISTS (SELECT 1 FROM snapshots WHERE peer_count IS NOT NULL) OR EXISTS (SELECT 1 FROM visits WHERE steps LIKE '%/instance/peers%')`
	if format >= firstWithSurveys {
		signs += " OR EXISTS (SELECT 1 FROM surveys)"
	}
	// A visit to a host that is no partner is a sign too, unless a partnership can have lapsed.
	err = db.Row("SELECT "+signs+` OR EXISTS (SELECT 1 FROM visits v JOIN hosts h ON h.host = v.host WHERE h.partner_until IS NULL)
		AND NOT EXISTS (SELECT 1 FROM exchange_days WHERE day < $1 AND hosts > 0)`,
		stargazer.DayOf(stargazer.Later(now, lastVisit).Add(-queue.PartnerFor))).Scan(&found)
	return found, err
}

// AdoptFlags records the flags of a service that is about to run, and reports whether
// the database has crawled. It returns ErrPartnersArePrivate if the database must not crawl.
func (s *Store) AdoptFlags(ctx context.Context, crawl, publishExchange bool) (crawled bool, err error) {
	err = s.write(ctx, "record --crawl and --publish-exchange", func(t tx) error {
		history, err := s.crawlHistory(t.conn, Format)
		if err != nil {
			return err
		}
		if crawl && !history.MayCrawl(publishExchange) {
			return ErrPartnersArePrivate
		}
		visited, err := t.visitsPartners()
		if err != nil {
			return err
		}
		history.Crawled = history.Crawled || crawl
		if err := t.Exec("UPDATE state SET crawled = $1, publishes_exchange = $2, crawling = $3", history.Crawled, publishExchange, crawl); err != nil {
			return err
		}
		if crawled = history.Crawled; history.VisitsPartners(publishExchange) && !visited {
			return t.queuePartners()
		}
		return t.unqueuePrivatePartners()
	})
	return crawled, err
}

// visitsPartners is true until a service has said whether it publishes the exchange.
func (c conn) visitsPartners() (bool, error) {
	var history queue.CrawlHistory
	var publishes bool
	err := c.Row("SELECT crawled, coalesce(publishes_exchange, TRUE) FROM state").Scan(&history.Crawled, &publishes)
	return history.VisitsPartners(publishes), err
}

// queueAsPartners is the only way from exchange to the queue of visits. It notes an
// exchange with each of the sorted hosts on a day. A forgotten host is left as it is.
func (t tx) queueAsPartners(hosts []stargazer.Host, day stargazer.Day) error {
	if len(hosts) == 0 {
		return nil
	}
	if visits, err := t.visitsPartners(); !visits || err != nil {
		return err
	}
	queued, err := t.hostRows(hosts)
	if err != nil {
		return err
	}
	var changed []hostRow
	for _, h := range queued {
		h.stored = h.stored && !h.PartnerUntil.IsZero() // A new partner leaves the waiting names, even if the survey drew it.
		if !h.Forgotten && h.MakePartner(t.schedule, day) {
			changed = append(changed, h)
		}
	}
	return t.saveHosts(changed)
}

// queuePartners makes up for the time in which partners were not queued.
func (t tx) queuePartners() error {
	byDay := map[stargazer.Day][]stargazer.Host{}
	var host stargazer.Host
	var seen time.Time
	err := t.Each([]any{&host, stamp{&seen}}, func() error {
		byDay[stargazer.DayOf(seen)] = append(byDay[stargazer.DayOf(seen)], host)
		return nil
	}, "SELECT host, last_seen FROM partners")
	for day, hosts := range byDay {
		if slices.Sort(hosts); err == nil {
			err = t.queueAsPartners(hosts, day)
		}
	}
	return err
}

// unqueuePrivatePartners takes the marks of partners out of a queue that must not have any.
func (t tx) unqueuePrivatePartners() error {
	if visits, err := t.visitsPartners(); visits || err != nil {
		return err
	}
	return t.ExecAll([]string{
		"UPDATE hosts SET partner_until = NULL, partner_due = NULL WHERE partner_until IS NOT NULL OR partner_due IS NOT NULL",
		"DELETE FROM hosts WHERE lane IS NULL AND last_visit IS NULL AND requested_due IS NULL AND NOT forgotten",
	})
}
