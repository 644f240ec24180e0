package sqldb

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
)

func TestReservedConnectionsReadWhileAllOthersAreTaken(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	e, err := OpenSQLite(ctx, filepath.Join(t.TempDir(), "test.db"), true)
	expect.NoError(t, err)
	defer e.Close()
	for range readConnections {
		taken, err := e.readers.Conn(ctx)
		expect.NoError(t, err)
		defer taken.Close()
	}
	reserved := e.WithReserved()
	expect.NoError(t, reserved.Reader(ctx).Exec("SELECT 1"))
}
