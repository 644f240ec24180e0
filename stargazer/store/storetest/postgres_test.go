package storetest

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestMain(m *testing.M) { Main(m) }

func run(t *testing.T, url, statement string) error {
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(t.Context()) }()
	_, err = conn.Exec(t.Context(), statement)
	return err
}

func TestEachDatabaseStartsEmpty(t *testing.T) {
	for range 2 {
		if err := run(t, PostgresURL(t), "CREATE TABLE stars (n int)"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestClusterKeepsItsDataThroughACrash(t *testing.T) {
	cluster := StartCluster(t)
	if err := run(t, cluster.URL, "CREATE TABLE stars (n int)"); err != nil {
		t.Fatal(err)
	}
	cluster.Stop()
	if run(t, cluster.URL, "SELECT 1") == nil {
		t.Error("a stopped cluster answered")
	}
	cluster.Start()
	if err := run(t, cluster.URL, "SELECT n FROM stars"); err != nil {
		t.Error(err)
	}
}
