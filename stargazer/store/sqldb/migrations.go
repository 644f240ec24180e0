package sqldb

import (
	"fmt"
	"io/fs"
)

// HasTable reports whether the database has a table of that name.
func (c Conn) HasTable(name string) (bool, error) {
	var tables int
	err := c.Row(c.Engine.countTables, name).Scan(&tables)
	return tables > 0, err
}

// StoredFormat is the number of migrations that were applied. It is 0 for an empty database.
func (c Conn) StoredFormat() (format int, err error) {
	if has, err := c.HasTable("migrations"); !has {
		return 0, err
	}
	err = c.Row("SELECT coalesce(max(version), 0) FROM migrations").Scan(&format)
	return format, err
}

// Migrate applies, in a transaction, the files of the folder migrations that lead from one format to another.
func (c Conn) Migrate(migrations fs.FS, from, to int) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if err := c.Exec("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)"); err != nil {
		return err
	}
	for i, file := range files[from:to] {
		statements, err := fs.ReadFile(migrations, file)
		if err != nil {
			return err
		}
		if _, err := c.tx.ExecContext(c.Ctx, c.Engine.Types.Replace(string(statements))); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if err := c.Exec("INSERT INTO migrations (version) VALUES ($1)", from+i+1); err != nil {
			return err
		}
	}
	return nil
}
