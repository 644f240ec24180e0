package storetest

import (
	"fmt"
	"strings"
	"time"
)

// Fill writes a made-up census straight into the tables, with a year of history
// that ends at the clock's time. One server in thirty changed every week and the
// others sixteen times, which for 30,000 servers is every visit that a year has.
// Servers are named s1.test and on, largest first.
func (db *DB) Fill(servers int) {
	db.t.Helper()
	const year = 364 * 24 * time.Hour
	state := `'up', CASE WHEN i % 3 = 0 THEN 'mastodon' ELSE 'software' || (i % 97) END, '4.' || (i % 7) || '.' || (i % 11),
		CASE WHEN big THEN 'The place of star ' || i END, CASE i % 4 WHEN 0 THEN 'ja' WHEN 1 THEN 'de en' ELSE 'en' END,
		size + n, size / 9 + n, size * 70 + n, i % 2 = 0, 5000 + i % 9000 + n,
		substr('DEUSFRJPFINLGBCASEITBRAU', CAST(i % 12 * 2 + 1 AS INTEGER), 2), CASE WHEN big THEN 'City ' || (i % 300) END,
		CASE WHEN big THEN 64500 + i % 200 END, CASE WHEN big THEN 'Hosting ' || (i % 200) END, seen`
	const columns = "status, software, version, title, languages, accounts, monthly_active, posts, open_registrations, " +
		"peer_count, country, city, asn, network, described_at"
	readings := fmt.Sprintf(`WITH RECURSIVE
		numbers (i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM numbers WHERE i < %[1]d),
		turns (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM turns WHERE n < 52),
		made AS (SELECT i, 's' || i || '.test' AS host, 1 + 2000000 / i / (1 + i / 3000) AS size, i < 5000 AS big,
			CASE WHEN i * 30 <= %[1]d THEN 52 ELSE 16 END AS visits FROM numbers),
		readings AS (SELECT made.*, n, %[2]d - (visits - n) * (%[3]d / visits) - i * 7919 %% (%[3]d / visits) * 9 / 10 AS seen
			FROM made CROSS JOIN turns WHERE n <= visits) `, servers, db.Clock.Now().UnixMilli(), year.Milliseconds())
	for _, statement := range []string{
		"INSERT INTO snapshots (host, observed_at, COLUMNS) SELECT host, seen, STATE FROM readings ORDER BY ARRIVAL",
		"INSERT INTO visits (host, ended_at, started_at, outcome) SELECT host, seen, seen, 'described' FROM readings ORDER BY ARRIVAL",
		`INSERT INTO servers (host, domain, revision, activity, erased, no_history, leap_readings, last_visit, first_seen, COLUMNS)
			SELECT host, host, i, size / 9 + n, FALSE, FALSE, 0, seen, (SELECT min(observed_at) FROM snapshots WHERE host = readings.host), STATE
			FROM readings WHERE n = visits`,
		"INSERT INTO hosts (host, domain, lane, due, last_visit) SELECT host, host, 'tail', last_visit + 3024000000, last_visit FROM servers",
		"UPDATE state SET revision = (SELECT count(*) FROM servers)",
	} {
		// PostgreSQL keeps rows in the order of their arrival, SQLite in that of their key.
		arrival := map[bool]string{true: "1, 2", false: "2"}[db.Config.URL == ""]
		db.Exec(readings + strings.NewReplacer("COLUMNS", columns, "STATE", state, "ARRIVAL", arrival).Replace(statement))
	}
	for at := db.Clock.Now().Add(-year); at.Before(db.Clock.Now()); at = at.AddDate(0, 0, 1) {
		db.Exec("INSERT INTO growth VALUES ($1, $2, 0, 0, 40000, 900, -30, 3000, 50, -5)", at.Format(time.DateOnly), servers/364)
	}
	if db.Config.URL != "" {
		db.Exec("VACUUM ANALYZE") // as autovacuum would have
	}
}
