package sqldb

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
)

func TestTwoProcessesMayEmptyTheLogTogether(t *testing.T) {
	file := filepath.Join(t.TempDir(), "test.db")
	open := func() Engine {
		e, err := OpenSQLite(t.Context(), file, true)
		expect.NoError(t, err)
		t.Cleanup(func() { _ = e.Close() })
		return e
	}
	service, command := open(), open()
	// The first checkpoint waits for this writer, and so is under way when the second begins.
	writer, err := open().writers.BeginTx(t.Context(), nil)
	expect.NoError(t, err)
	_, err = writer.ExecContext(t.Context(), "CREATE TABLE t (n INTEGER)")
	expect.NoError(t, err)
	ended := make(chan error, 2)
	go func() { ended <- service.EmptyLog(t.Context()) }()
	go func() { ended <- command.EmptyLog(t.Context()) }()
	time.AfterFunc(50*time.Millisecond, func() { _ = writer.Commit() })
	expect.NoError(t, errors.Join(<-ended, <-ended))
}
