package store

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

// This file reads SQLite's pages and log, as https://www.sqlite.org/fileformat.html
// describes them. Pages are read and written through SQLite itself, in transactions.

// maxPlainPages is 128 GiB. A page that is not part of a tree starts with a page
// number, and below this limit the number's first byte is not that of any tree page.
const maxPlainPages = 1 << 25

// clearPage zeroes the room in a tree page that no row uses, and reports whether
// that changed anything. It leaves every other page alone.
func clearPage(page []byte) (changed bool) {
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	header := 12
	switch {
	case len(page) < header:
		return false
	case page[0] == leafIndex, page[0] == leafTable:
		header = 8
	case page[0] != interiorIndex && page[0] != interiorTable:
		return false
	}
	at := func(offset int) int { return int(binary.BigEndian.Uint16(page[offset:])) }
	zero := func(room []byte) {
		changed = changed || bytes.Count(room, []byte{0}) < len(room)
		clear(room)
	}
	pointersEnd, rowsStart := header+2*at(3), at(5)
	if rowsStart == 0 {
		rowsStart = 1 << 16
	}
	if pointersEnd > rowsStart || rowsStart > len(page) {
		return false
	}
	zero(page[pointersEnd:rowsStart])
	// The gaps between rows form a rising list. Each starts with the next one's place and its own size.
	for gap, floor := at(1), rowsStart; gap >= floor && gap+4 <= len(page); gap = at(gap) {
		if floor = gap + at(gap+2); floor < gap+4 || floor > len(page) {
			break
		}
		zero(page[gap+4 : floor])
	}
	return changed
}

// pagesToClear returns the pages that hold anything in their unused room.
func (c conn) pagesToClear() (pages []uint32, err error) {
	var number uint32
	var page sql.RawBytes
	var copied []byte
	err = c.each([]any{&number, &page}, func() error {
		if copied = append(copied[:0], page...); clearPage(copied) {
			pages = append(pages, number)
		}
		return nil
	}, "SELECT pgno, data FROM sqlite_dbpage")
	return pages, err
}

func (t tx) clearPages(pages []uint32) error {
	for _, number := range pages {
		var page []byte
		err := unlessMissing(t.row("SELECT data FROM sqlite_dbpage WHERE pgno = $1", number).Scan(&page))
		if err == nil && clearPage(page) {
			err = t.exec("UPDATE sqlite_dbpage SET data = $2 WHERE pgno = $1", number, page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pagesInLog returns the pages that were written since the log was last started afresh.
func (t tx) pagesInLog() ([]uint32, error) {
	var file string // as SQLite resolved it, should it be a link
	var pageSize int64
	if err := t.row("SELECT file, page_size FROM pragma_database_list, pragma_page_size WHERE name = 'main'").Scan(&file, &pageSize); err != nil {
		return nil, err
	}
	// Closing a file drops the process's locks on it, but SQLite takes none on this one.
	log, err := os.Open(file + "-wal")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	var header [32]byte
	var frame [24]byte
	var pages []uint32
	_, err = log.ReadAt(header[:], 0)
	for offset := int64(len(header)); err == nil; offset += int64(len(frame)) + pageSize {
		// A frame without the header's salt is left over from before the log's last start.
		if _, err = log.ReadAt(frame[:], offset); err != nil || !slices.Equal(frame[8:16], header[16:24]) {
			break
		}
		pages = append(pages, binary.BigEndian.Uint32(frame[:]))
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return pages, err
}
