-- The traced jobs of which only some spans have come. A running service drops each
-- after a few minutes, and no backup holds it.
CREATE TABLE split_jobs (
	id    {key} PRIMARY KEY,
	since BIGINT NOT NULL,
	host  {key},
	state TEXT NOT NULL
) {clustered};

-- A compact copy of what may be shown of snapshots and visits, from which past dates are
-- read. A row holds a server's states from one time until, but not including, another.
CREATE TABLE packed_history (
	host       {key} NOT NULL,
	since      BIGINT NOT NULL,
	until      BIGINT NOT NULL,
	first_seen BIGINT,
	alias_of   {key},                   -- as the name is now
	states     {bytes} NOT NULL,        -- see statePacker
	PRIMARY KEY (host, since)
) {clustered};
-- The revision up to which the copy was made. At 0, the next write makes all of it anew.
ALTER TABLE state ADD COLUMN packed BIGINT NOT NULL DEFAULT 0;
