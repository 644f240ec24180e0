-- Days are YYYY-MM-DD in UTC. traffic is stargazer.Traffic as JSON.

CREATE TABLE exchange_days (
	day             {key} PRIMARY KEY,
	traffic         TEXT NOT NULL,
	accounts        BIGINT NOT NULL,    -- until the day is closed, a floor beneath its digests
	folded_accounts BIGINT NOT NULL,    -- likewise, of the hosts that are not public
	lower_bound     BOOLEAN NOT NULL,
	capped          BOOLEAN NOT NULL,
	hosts           INTEGER NOT NULL,   -- how much of the day's room is used
	digests         INTEGER NOT NULL,
	closed          BOOLEAN NOT NULL,   -- its digests are destroyed
	folded          BOOLEAN NOT NULL    -- rows that are not public are folded for good
) {clustered};

-- The host '' is all that have no row.
CREATE TABLE exchange (
	day      {key} NOT NULL,
	host     {key} NOT NULL,
	traffic  TEXT NOT NULL,
	failed   BIGINT NOT NULL,
	accounts BIGINT NOT NULL,
	named    BOOLEAN NOT NULL,          -- it could be public when the day was closed
	PRIMARY KEY (day, host)
) {clustered};

-- Runs of 8-byte digests, only ever appended, and counted when they are read.
CREATE TABLE digests (
	day     {key} NOT NULL,
	key_tag BIGINT NOT NULL,
	host    {key} NOT NULL,
	digests {bytes} NOT NULL
);

-- Hashes of the idempotency keys of the last days.
CREATE TABLE tallies (
	id  BIGINT PRIMARY KEY,
	day {key} NOT NULL
) {clustered};
