-- Times are milliseconds since 1970, UTC. Words in braces differ by engine.

-- One row: the pace, which all processes share.
CREATE TABLE state (
	id            INTEGER PRIMARY KEY CHECK (id = 1),
	origin        BIGINT NOT NULL DEFAULT 0,    -- random; tells this database's backups from others
	blind_until   BIGINT,                       -- visits before this may be unknown, after a restore
	pings         BIGINT NOT NULL DEFAULT 0,
	last_claim    BIGINT,
	leeway        BIGINT NOT NULL DEFAULT 0,    -- added to last_claim until that visit is known to have gone out
	last_turn     BIGINT,
	turns         BIGINT NOT NULL DEFAULT 0,
	slots         BIGINT NOT NULL DEFAULT 0,
	revisit       BIGINT,                       -- the Revisit by which due times were set
	revision      BIGINT NOT NULL DEFAULT 0,    -- rises with every change to a server
	stalled_since BIGINT,
	erasures      BIGINT NOT NULL DEFAULT 0,
	scrubbed      BIGINT NOT NULL DEFAULT 0     -- erasures whose traces have left the files
);
INSERT INTO state (id) VALUES (1);

-- Names from peer lists that were never visited.
CREATE TABLE names (
	host          {key} NOT NULL UNIQUE,
	voters        BIGINT NOT NULL,
	first_source  BIGINT NOT NULL,
	first_place   INTEGER NOT NULL,
	latest_source BIGINT NOT NULL,
	latest_place  INTEGER NOT NULL,
	place_sum     INTEGER NOT NULL,
	siblings      INTEGER NOT NULL,
	absences      INTEGER NOT NULL DEFAULT 0,
	due           BIGINT NOT NULL DEFAULT 0,
	PRIMARY KEY (first_source, host)
) {clustered};

-- How many rows of names each source brought in.
CREATE TABLE sources (
	source  BIGINT PRIMARY KEY,
	waiting BIGINT NOT NULL
) {clustered};

-- What the crawler has learnt about which names are servers.
CREATE TABLE hints (
	id      INTEGER PRIMARY KEY CHECK (id = 1),
	weights {bytes} NOT NULL
);

-- The queue: every host that was visited, or has a reason of its own to be.
CREATE TABLE hosts (
	host           {key} PRIMARY KEY,
	domain         {key} NOT NULL,
	lane           TEXT CHECK (lane IN ('seed', 'lead', 'large', 'tail', 'retry', 'dead')),
	due            BIGINT NOT NULL DEFAULT 0,
	rest           INTEGER NOT NULL DEFAULT 0,  -- Revisits that due includes
	failures       INTEGER NOT NULL DEFAULT 0,
	last_visit     BIGINT,                      -- the latest claim
	open_slot      BIGINT,                      -- that claim, until its outcome is recorded
	missed_at      BIGINT,                      -- that claim, if the host was never described
	partner_until  BIGINT,
	partner_due    BIGINT,
	requested_due  BIGINT,
	forgotten      BOOLEAN NOT NULL DEFAULT FALSE,
	robots_refused BOOLEAN NOT NULL DEFAULT FALSE,
	barred_path    TEXT,
	points_to      {key}
) {clustered};
CREATE INDEX hosts_by_lane ON hosts (lane, due) WHERE lane IS NOT NULL;
CREATE INDEX hosts_by_partner ON hosts (partner_due) WHERE partner_due IS NOT NULL;
CREATE INDEX hosts_by_request ON hosts (requested_due) WHERE requested_due IS NOT NULL;
CREATE INDEX hosts_by_miss ON hosts (domain, missed_at) WHERE missed_at IS NOT NULL;
CREATE INDEX hosts_by_target ON hosts (points_to) WHERE points_to IS NOT NULL;

-- The present state of every host that was described, is an alias or keeps out.
CREATE TABLE servers (
	host               {key} PRIMARY KEY,
	status             TEXT NOT NULL CHECK (status IN ('up', 'down', 'gone', 'alias', 'opted_out')),
	software           TEXT,
	version            TEXT,
	title              TEXT,
	languages          TEXT,
	accounts           BIGINT CHECK (accounts >= 0),
	monthly_active     BIGINT CHECK (monthly_active >= 0),
	posts              BIGINT CHECK (posts >= 0),
	open_registrations BOOLEAN,
	peer_count         BIGINT,
	country            TEXT,
	city               TEXT,
	asn                BIGINT,
	network            TEXT,
	cdn                TEXT,
	alias_of           {key},
	suspicion          TEXT,
	described_at       BIGINT,
	first_seen         BIGINT,
	last_visit         BIGINT,
	domain             {key} NOT NULL,
	revision           BIGINT NOT NULL,
	activity           BIGINT,                  -- while it is up
	erased             BOOLEAN NOT NULL,
	no_history         BOOLEAN NOT NULL,
	own_domain         {key},
	fingerprint        BIGINT,
	trusted_accounts   BIGINT,
	trusted_active     BIGINT,
	leap_readings      INTEGER NOT NULL
) {clustered};
CREATE INDEX servers_by_revision ON servers (revision);
CREATE INDEX servers_by_activity ON servers (activity, domain) WHERE activity IS NOT NULL;
CREATE INDEX servers_by_domain ON servers (domain) WHERE activity IS NOT NULL;
CREATE INDEX servers_by_original ON servers (alias_of) WHERE alias_of IS NOT NULL;
CREATE INDEX servers_by_own_domain ON servers (own_domain) WHERE own_domain IS NOT NULL;
CREATE INDEX servers_by_fingerprint ON servers (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX servers_kept_out ON servers (status) WHERE status = 'opted_out';

-- A server's state from each moment when it changed.
CREATE TABLE snapshots (
	host               {key} NOT NULL,
	observed_at        BIGINT NOT NULL,
	status             TEXT NOT NULL,
	software           TEXT,
	version            TEXT,
	title              TEXT,
	languages          TEXT,
	accounts           BIGINT,
	monthly_active     BIGINT,
	posts              BIGINT,
	open_registrations BOOLEAN,
	peer_count         BIGINT,
	country            TEXT,
	city               TEXT,
	asn                BIGINT,
	network            TEXT,
	cdn                TEXT,
	alias_of           {key},
	suspicion          TEXT,
	described_at       BIGINT,
	PRIMARY KEY (host, observed_at)
) {clustered};

-- Each visit's outcome. Only a host's latest visit keeps its steps.
CREATE TABLE visits (
	host       {key} NOT NULL,
	ended_at   BIGINT NOT NULL,
	started_at BIGINT NOT NULL,
	outcome    TEXT NOT NULL,
	reason     TEXT,
	steps      TEXT,
	PRIMARY KEY (host, ended_at)
) {clustered};
CREATE INDEX visits_by_time ON visits (ended_at);

-- How the totals moved each day, summed over the snapshots of the servers that
-- may be shown. Every transaction that changes a server keeps it in step.
CREATE TABLE growth (
	day            {key} PRIMARY KEY,
	servers_found  BIGINT NOT NULL,
	servers_grown  BIGINT NOT NULL,
	servers_moved  BIGINT NOT NULL,
	accounts_found BIGINT NOT NULL,
	accounts_grown BIGINT NOT NULL,
	accounts_moved BIGINT NOT NULL,
	active_found   BIGINT NOT NULL,
	active_grown   BIGINT NOT NULL,
	active_moved   BIGINT NOT NULL
) {clustered};
