package store

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.org/stargazer/stargazer"
)

const (
	// pageSize bounds one query, so that a slow consumer holds no connection.
	pageSize = 2000
	// historiesAtOnce keeps a query for whole histories near pageSize rows.
	historiesAtOnce = 100
	pagesAtOnce     = 2
	// lastName sorts after every host.
	lastName stargazer.Host = "~"
)

// hostSet is a condition on the column host, with its arguments.
type hostSet struct {
	condition string
	args      []any
}

// and returns the arguments with one more.
func (h hostSet) and(arg any) []any { return append(slices.Clip(h.args), arg) }

// hostsBetween is the names after one, up to another.
func hostsBetween(after, last stargazer.Host) hostSet {
	return hostSet{"host > $1 AND host <= $2", []any{after, last}}
}

func oneHost(host stargazer.Host) hostSet { return hostSet{"host = $1", []any{host}} }

func (c conn) hostsAmong(hosts []stargazer.Host) hostSet {
	return hostSet{"host " + c.amongKeys(), []any{keysOf(slices.Values(hosts))}}
}

// amongKeys is the condition "is one of the keys in $1", which keysOf makes. It gives
// the same statement for any number of keys.
func (c conn) amongKeys() string {
	return fmt.Sprintf(c.Engine.Among, "SELECT key FROM "+c.Engine.Pairs)
}

func keysOf[K ~string](keys iter.Seq[K]) string {
	set := map[K]int{}
	for key := range keys {
		set[key] = 0
	}
	object, _ := json.Marshal(set) // a map of strings to numbers always encodes
	return string(object)
}

// pages walks through all servers by name, size at a time, and yields what read
// makes of each range. Pages are reused, so read must first empty the one it is given.
func pages[Page any](ctx context.Context, s *Store, size int, read func(db conn, page *Page, after, last stargazer.Host) error) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		var buffers [pagesAtOnce]Page
		for after := stargazer.Host(""); after != lastName; {
			var reading errgroup.Group
			n := 0
			for ; n < pagesAtOnce && after != lastName; n++ {
				page, first, last := &buffers[n], after, lastName
				err := s.read(ctx).Row("SELECT host FROM servers WHERE host > $1 ORDER BY host LIMIT 1 OFFSET $2", after, size-1).Scan(&last)
				reading.Go(func() error {
					if err := unlessMissing(err); err != nil {
						return failed("read servers", err)
					}
					return read(s.read(ctx), page, first, last)
				})
				after = last
			}
			if err := reading.Wait(); err != nil {
				yield(nil, err)
				return
			}
			for i := range n {
				if !yield(&buffers[i], nil) {
					return
				}
			}
		}
	}
}

// inPages is pages for lists, and yields their items. Read is given an empty list to append to.
func inPages[T any](ctx context.Context, s *Store, size int, read func(db conn, buffer []T, after, last stargazer.Host) ([]T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page, err := range pages(ctx, s, size, func(db conn, page *[]T, after, last stargazer.Host) (err error) {
			*page, err = read(db, (*page)[:0], after, last)
			return err
		}) {
			if err != nil {
				yield(*new(T), err)
				return
			}
			for i := range *page {
				if !yield((*page)[i], nil) {
					return
				}
			}
		}
	}
}
