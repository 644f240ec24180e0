package store

import (
	"context"
	"testing"
	"time"
)

func TestTheReservedStoreReadsWhileAllOtherConnectionsAreTaken(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	s, err := Open(ctx, Config{Dir: t.TempDir(), Disposable: true})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for range readConnections {
		taken, err := s.readers.Conn(ctx)
		if err != nil {
			t.Fatal(err)
		}
		defer taken.Close()
	}
	if _, err := s.Reserved().CrawlState(ctx); err != nil {
		t.Error(err)
	}
}
