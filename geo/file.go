package geo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"
)

// sampled is how many records are read to tell what a file holds. Vendors name
// their database types freely, and some records hold next to nothing.
const sampled = 1000

type file struct {
	path                string
	reader              *maxminddb.Reader
	countries, networks bool
}

func openFile(path string) (*file, error) {
	if err := checkUnpacked(path); err != nil {
		return nil, err
	}
	reader, err := maxminddb.Open(path)
	if err != nil {
		return nil, fmt.Errorf("geo file %s is not a whole .mmdb database: %w", path, err)
	}
	f, seen := &file{path: path, reader: reader}, 0
	for record := range reader.Networks() {
		place := readPlace(record)
		f.countries = f.countries || place.Country != ""
		f.networks = f.networks || place.ASN != 0
		if seen++; seen == sampled {
			break
		}
	}
	if !f.countries && !f.networks {
		err := fmt.Errorf("geo file %s is of type %q, not a city, country or ASN file", path, reader.Metadata.DatabaseType)
		return nil, errors.Join(err, reader.Close())
	}
	return f, nil
}

func checkUnpacked(path string) error {
	var magic []byte
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		magic, err = io.ReadAll(io.LimitReader(f, 3))
	}
	if err != nil {
		return fmt.Errorf("geo file: %w", err)
	}
	if string(magic) == "\x1f\x8b\x08" {
		return fmt.Errorf("geo file %s is packed: unpack it with gunzip", path)
	}
	return nil
}

// readPlace reads DB-IP's nested records and ip-location-db's flat ones.
func readPlace(record maxminddb.Result) Place {
	place := Place{
		Country: field[string](record, "country", "iso_code"),
		City:    field[string](record, "city", "names", "en"),
		ASN:     field[uint32](record, "autonomous_system_number"),
		Network: field[string](record, "autonomous_system_organization"),
	}
	if place.Country == "" {
		place.Country, place.City = field[string](record, "country_code"), field[string](record, "city")
	}
	if len(place.Country) != 2 || place.Country == "ZZ" { // DB-IP's code for unknown
		place.Country, place.City = "", ""
	}
	// A district, as in "Toronto (Old Toronto)", is finer than we want.
	place.City, _, _ = strings.Cut(place.City, " (")
	return place
}

// field is zero if the record is missing or has another shape.
func field[T any](record maxminddb.Result, path ...any) (value T) {
	_ = record.DecodePath(&value, path...)
	return value
}
