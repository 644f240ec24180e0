package store

import (
	"context"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// TakeInDirectory lets a directory's names wait among the others, with its sizes as hints.
// It can be repeated, also with a newer edition: a host that is in the queue keeps its turn.
func (s *Store) TakeInDirectory(ctx context.Context, names queue.Directory) error {
	for batch := range slices.Chunk(names.Listings(), intakeBatch) { // the largest first, should room run out
		if err := s.write(ctx, "take in the directory", func(t tx) error { return t.takeInDirectory(batch) }); err != nil {
			return err
		}
	}
	return nil
}

func (t tx) takeInDirectory(listings []stargazer.Listing) error {
	object, source := t.packListings(listings), int64(queue.DirectorySource)
	// A name that waits from a peer list moves here, since the survey must sample the two kinds apart.
	moving, err := list(t.conn, whole[stargazer.Host], "SELECT host FROM names WHERE first_source <> $2 AND host "+t.amongKeys(), object, source)
	if err != nil {
		return err
	}
	if err := t.dropNames(moving...); err != nil {
		return err
	}
	if err := t.Exec("UPDATE names SET first_place = place FROM "+t.listed()+" WHERE host = name AND place > 0 AND first_place <> place", object); err != nil {
		return err
	}
	own, _, err := t.waitingFrom(queue.DirectorySource)
	if err != nil {
		return err
	}
	added, err := t.addNames(queue.DirectorySource, object, namesPerSource-own, false)
	if err != nil {
		return err
	}
	return t.Exec("UPDATE state SET directory_names = directory_names + $1", added)
}

// DirectoryProgress returns how far the crawl has come through its directories. It is for the private side.
func (s *Store) DirectoryProgress(ctx context.Context) (p queue.DirectoryProgress, err error) {
	err = s.read(ctx).Row(`SELECT directory_names, (SELECT count(*) FROM names WHERE stratum = $1 AND draw IS NULL AND absences = 0),
		(SELECT count(*) FROM servers WHERE activity IS NOT NULL), crawl_began FROM state`, int64(queue.DirectorySource)).
		Scan(&p.Names, &p.Waiting, &p.Servers, stamp{&p.Began})
	return p, failed("count the names of the directory", err)
}
