-- The traced jobs of which only some spans have come. Each waits for a few minutes,
-- and no backup holds it.
CREATE TABLE split_jobs (
	id    {key} PRIMARY KEY,
	since BIGINT NOT NULL,
	host  {key},
	state TEXT NOT NULL
) {clustered};
