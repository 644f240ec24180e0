-- The latest time that any process went by. It takes the place of the stored belief and the leaps.
ALTER TABLE state ADD COLUMN latest_time BIGINT;
UPDATE state SET latest_time = (SELECT max(at) FROM (
	SELECT last_claim AS at FROM state UNION ALL SELECT last_turn FROM state UNION ALL SELECT blind_until FROM state
	UNION ALL SELECT max(ended_at) FROM visits UNION ALL SELECT max(observed_at) FROM snapshots
	UNION ALL SELECT max(made_at) FROM surveys UNION ALL SELECT max(raised_at) FROM notices
	UNION ALL SELECT max(last_seen) FROM partners
	UNION ALL SELECT CAST(max({day as number}) AS BIGINT) * 86400000 FROM exchange_days
) AS times);
DROP TABLE clock;
DROP TABLE leaps;

-- For how many milliseconds of running each day key has been in use. No backup holds it.
CREATE TABLE key_ages (
	key_tag BIGINT PRIMARY KEY,
	day     {key} NOT NULL,
	age     BIGINT NOT NULL
) {clustered};

-- Whether the database has ever crawled, which the upgrade works out, and whether its last service published the exchange.
ALTER TABLE state ADD COLUMN crawled BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE state ADD COLUMN publishes_exchange BOOLEAN;

-- The id of the last line that this database wrote to the log of removals.
ALTER TABLE state ADD COLUMN last_removal BIGINT;
-- How a forgotten host had opted out before, so that an undo does not end that too.
ALTER TABLE hosts ADD COLUMN opt_out_before TEXT CHECK (opt_out_before IN ('hidden', 'erased'));

-- Past dates are read from the snapshots.
DROP TABLE packed_history;
ALTER TABLE state DROP COLUMN packed;
DROP INDEX snapshots_between_readings;

-- Each account's digest has a row of its own, so that the database can count them.
CREATE TABLE single_digests (
	day     {key} NOT NULL,
	host    {key} NOT NULL,
	key_tag BIGINT NOT NULL,
	digest  {bytes} NOT NULL,
	PRIMARY KEY (day, host, key_tag, digest)
) {clustered};
INSERT INTO single_digests SELECT DISTINCT day, host, key_tag, digest FROM {digests from runs};
DROP TABLE digests;
ALTER TABLE single_digests RENAME TO digests;

-- When a server was first seen to upgrade. Of the past, any change of version is taken for one.
ALTER TABLE servers ADD COLUMN upgraded_at BIGINT;
UPDATE servers SET upgraded_at = (SELECT min(later.observed_at) FROM snapshots later
	WHERE later.host = servers.host AND later.software = servers.software AND later.version <> (
		SELECT version FROM snapshots WHERE host = servers.host AND software = servers.software AND version IS NOT NULL ORDER BY observed_at LIMIT 1));

-- stargazer.Swings as JSON.
ALTER TABLE servers ADD COLUMN swings TEXT;

-- Whether the last service crawled, when a crawl first visited, and how many names directories have brought in.
ALTER TABLE state ADD COLUMN crawling BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE state ADD COLUMN crawl_began BIGINT;
ALTER TABLE state ADD COLUMN directory_names BIGINT NOT NULL DEFAULT 0;

-- A name is new if a crawl learnt of it after its first weeks. A waiting name that is new has its domain.
ALTER TABLE hosts ADD COLUMN is_new BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE names ADD COLUMN new_domain {key};
CREATE INDEX names_by_new_domain ON names (new_domain) WHERE new_domain IS NOT NULL;

-- The new domains that were found too large. Their servers that were first described after since
-- stay out of the totals, unless a server there is trusted.
CREATE TABLE held_domains (
	domain {key} PRIMARY KEY,
	since BIGINT NOT NULL
) {clustered};

-- The names that the admin does not want put forward.
CREATE TABLE unfeatured (
	host {key} PRIMARY KEY
) {clustered};

-- traffic.Troubles, traffic.Inbox and notice.Webhook, each as JSON.
ALTER TABLE partners ADD COLUMN troubles TEXT;
ALTER TABLE state ADD COLUMN inbox TEXT;
ALTER TABLE state ADD COLUMN webhook TEXT;
