-- The end of a Retry-After, and the name whose removal took this host along.
ALTER TABLE hosts ADD COLUMN not_before BIGINT;
ALTER TABLE hosts ADD COLUMN forgotten_with {key};
CREATE INDEX hosts_by_removal ON hosts (forgotten_with) WHERE forgotten_with IS NOT NULL;

-- The admin's word on a server's counts.
ALTER TABLE servers ADD COLUMN ruling TEXT CHECK (ruling IN ('doubted', 'trusted'));
DROP INDEX servers_by_domain;
CREATE INDEX servers_by_domain ON servers (domain, activity);
-- Only servers of this size can be twins.
CREATE INDEX servers_by_size ON servers (accounts) WHERE accounts >= 900;

-- Format 2 took WordPress's own noindex for a refusal. Every server that is
-- hidden for a noindex is due as soon as its week allows.
ALTER TABLE hosts ADD COLUMN opt_out_in_doubt BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE hosts SET opt_out_in_doubt = TRUE, lane = 'lead', failures = 0, rest = 1, due = last_visit + (SELECT coalesce(revisit, 604800000) FROM state)
WHERE NOT forgotten AND last_visit IS NOT NULL
	AND EXISTS (SELECT 1 FROM servers s WHERE s.host = hosts.host AND s.status = 'opted_out')
	AND (SELECT reason FROM visits v WHERE v.host = hosts.host AND v.outcome = 'kept_out' ORDER BY v.ended_at DESC LIMIT 1)
		= 'NodeInfo comes with X-Robots-Tag: noindex.';
UPDATE hosts SET partner_due = due WHERE opt_out_in_doubt AND partner_due > due;

-- The survey draws the names of a stratum in the order of their lots. A name that
-- it drew stays here until the ranking reaches it.
ALTER TABLE names ADD COLUMN lot INTEGER NOT NULL DEFAULT 0;
ALTER TABLE names ADD COLUMN stratum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE names ADD COLUMN draw TEXT CHECK (draw IN ('visited', 'absent', 'held'));
ALTER TABLE names ADD COLUMN chance INTEGER; -- in thousandths, for a name that was held back
UPDATE names SET lot = {random lot},
	stratum = coalesce((SELECT source FROM sources WHERE source = names.first_source AND waiting >= 1000), 0);
CREATE INDEX names_to_draw ON names (stratum, lot) WHERE draw IS NULL AND absences = 0;
CREATE INDEX names_drawn ON names (draw) WHERE draw IS NOT NULL;

-- stargazer.Survey as JSON: the latest, and the last of each earlier day.
CREATE TABLE surveys (
	made_at BIGINT PRIMARY KEY,
	survey  TEXT NOT NULL
) {clustered};

-- Whether a visit was the server's reading in a rotation of the tail, and so came at random.
ALTER TABLE visits ADD COLUMN in_rotation BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX hosts_in_tail ON hosts (last_visit) WHERE lane = 'tail';

-- How our dealings with each partner stand. outcomes is stargazer.Outcomes.
CREATE TABLE partners (
	host           {key} PRIMARY KEY,
	first_seen     BIGINT NOT NULL,
	last_seen      BIGINT NOT NULL,
	last_received  BIGINT,
	last_delivered BIGINT,
	days_heard     INTEGER NOT NULL DEFAULT 0,
	outcomes       INTEGER NOT NULL,
	failing_since  BIGINT
) {clustered};

-- What the admin is told. A notice lasts while its cause does, and is not raised again meanwhile.
CREATE TABLE notices (
	raised_at BIGINT NOT NULL,
	kind      {key} NOT NULL,
	host      {key} NOT NULL,
	words     TEXT NOT NULL,
	lasts     BOOLEAN NOT NULL,
	posted    BOOLEAN NOT NULL,
	PRIMARY KEY (raised_at, kind, host)
) {clustered};

-- More of what a server says, and of why it is down.
ALTER TABLE servers ADD COLUMN half_year_active BIGINT;
ALTER TABLE servers ADD COLUMN comments BIGINT;
ALTER TABLE servers ADD COLUMN registration TEXT;
ALTER TABLE servers ADD COLUMN protocols TEXT;
ALTER TABLE servers ADD COLUMN down_since BIGINT;
ALTER TABLE servers ADD COLUMN down_reason TEXT;
ALTER TABLE snapshots ADD COLUMN half_year_active BIGINT;
ALTER TABLE snapshots ADD COLUMN comments BIGINT;
ALTER TABLE snapshots ADD COLUMN registration TEXT;
ALTER TABLE snapshots ADD COLUMN protocols TEXT;
ALTER TABLE snapshots ADD COLUMN down_since BIGINT;
ALTER TABLE snapshots ADD COLUMN down_reason TEXT;
-- "Open" may have meant approval, so only "closed" is proven.
UPDATE servers SET registration = 'closed' WHERE NOT open_registrations;
UPDATE snapshots SET registration = 'closed' WHERE NOT open_registrations;

-- With visits_by_time, this finds every server that changed between two times.
CREATE INDEX snapshots_between_readings ON snapshots (observed_at) WHERE coalesce(described_at, 0) <> observed_at;

-- The visits in a row that missed a document through a passing failure.
ALTER TABLE servers ADD COLUMN instance_lapses INTEGER NOT NULL DEFAULT 0;
ALTER TABLE servers ADD COLUMN peers_lapses INTEGER NOT NULL DEFAULT 0;

-- stargazer.Uptime as JSON. Of the earlier days we know only that counting began during the first.
ALTER TABLE exchange_days ADD COLUMN uptime TEXT NOT NULL DEFAULT '{"unrecorded":true}';
UPDATE exchange_days SET uptime = '{"unrecorded":true,"first":true}' WHERE day = (SELECT min(day) FROM exchange_days);

-- A year has millions of rows of exchange, so each byte counts. The host '' is all
-- that have no row. The traffic is copied as JSON here, and packed by packExchange.
CREATE TABLE packed_exchange (
	day      INTEGER NOT NULL,          -- since 1970
	accounts INTEGER NOT NULL,
	named    BOOLEAN NOT NULL,          -- it could be public when the day was closed
	host     {key} NOT NULL,
	traffic  {bytes} NOT NULL,          -- see packedTraffic
	PRIMARY KEY (day, host)
) {clustered};
INSERT INTO packed_exchange SELECT {day as number}, accounts, named, host, {traffic as bytes} FROM exchange;
DROP TABLE exchange;
ALTER TABLE packed_exchange RENAME TO exchange;

-- One row: stargazer.Belief as JSON, the time that all processes go by. No backup holds it.
CREATE TABLE clock (
	id     INTEGER PRIMARY KEY CHECK (id = 1),
	belief TEXT NOT NULL
);
INSERT INTO clock (id, belief) VALUES (1, '{}');

-- The jumps forward of more than a day that were believed.
CREATE TABLE leaps (
	leapt_from BIGINT NOT NULL,
	leapt_to   BIGINT NOT NULL
);
