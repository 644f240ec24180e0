// Package geo places an address from DB-IP files, or others of their shape, and
// tells when a CDN hides the place.
//
// Start with geo.go, which looks addresses up. update.go keeps the files current.
package geo

import (
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"sync"
)

// Place is where an address is. Empty text and an ASN of 0 are unknown.
type Place struct {
	Country, City string
	ASN           uint32
	Network, CDN  string
}

// Locator looks addresses up. It is safe for concurrent use, also while an
// Updater swaps its files.
type Locator struct {
	mu    sync.RWMutex // held through a lookup, since closing a file unmaps it
	files []*file
}

// Open loads city, country and ASN files, in any number. Where two disagree,
// the earlier one wins.
func Open(paths ...string) (*Locator, error) {
	l := new(Locator)
	for _, path := range paths {
		f, err := openFile(path)
		if err != nil {
			return nil, errors.Join(err, l.Close())
		}
		l.files = append(l.files, f)
	}
	return l, nil
}

// Loaded reports whether there is any file to look in.
func (l *Locator) Loaded() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.files) > 0
}

// Locate places the address that was reached, given the headers it answered
// with. Behind a CDN only CDN is set, since the address is not the server's.
func (l *Locator) Locate(addr netip.Addr, header http.Header) Place {
	place := l.lookup(addr.Unmap())
	if cdn := detectCDN(place.ASN, header); cdn != "" {
		return Place{CDN: cdn}
	}
	return place
}

func (l *Locator) lookup(addr netip.Addr) (place Place) {
	if !addr.IsValid() {
		return place
	}
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, f := range l.files {
		found := readPlace(f.reader.Lookup(addr))
		if place.Country == "" || place.Country == found.Country && place.City == "" {
			place.Country, place.City = found.Country, found.City
		}
		if place.ASN == 0 {
			place.ASN, place.Network = found.ASN, found.Network
		}
	}
	return place
}

// swap puts f in the place of the file that it supersedes, or else last.
func (l *Locator) swap(f *file, supersedes func(path string) bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.files, func(old *file) bool { return supersedes(old.path) })
	if at < 0 {
		l.files = append(l.files, f)
		return nil
	}
	old := l.files[at]
	l.files[at] = f
	return old.reader.Close()
}

// Close releases the files. Later lookups find nothing.
func (l *Locator) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.files {
		err = errors.Join(err, f.reader.Close())
	}
	l.files = nil
	return err
}
