// Package nodeinfo reads what fediverse servers say of themselves: the
// well-known document, NodeInfo 1.0 to 2.2, the Mastodon instance API and its
// peer list. Documents are read field by field, so an odd field costs only
// itself. Contacts and descriptions are never extracted.
//
// The package does no networking, and its errors never quote a document.
// Text is returned as the server wrote it: untrusted, and cut only past 8 KiB.
// The functions that take a reader hold a few KiB of it at a time, whatever its
// size, and pass on its error.
//
// Start with nodeinfo.go. lenient.go has the field types that forgive odd JSON,
// and stream.go fills them.
package nodeinfo

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
)

// Errors of the parsers.
var (
	ErrNotJSON       = errors.New("not valid JSON")
	ErrWrongDocument = errors.New("JSON, but not the expected document")
)

// Server is what a document says of a server. Empty text is unknown.
type Server struct {
	Software          string // lower case
	Version           string
	Title             string
	Languages         []string
	Accounts          Count
	MonthlyActive     Count
	HalfYearActive    Count
	Posts             Count // without comments
	Comments          Count
	Protocols         []string // lower case, each once
	OpenRegistrations Flag     // many programs say yes under approval too
	ApprovalRequired  Flag     // instance API only
	Private           bool     // the server says that it is not public, or does not federate
	Domain            string   // instance API only: the domain of its accounts, as a name or a URL
}

// protocols is a list from schema 2.0 on, and before that a list for each direction.
type protocols struct{ Inbound, Outbound [maxItems]word }

func (p *protocols) readFrom(s *stream) {
	if s.PeekKind() == '{' {
		type object protocols // without this method
		s.read((*object)(p))
	} else {
		s.read(&p.Inbound)
	}
}

func (p *protocols) names() (names []string) {
	for _, item := range slices.Concat(p.Inbound[:], p.Outbound[:]) {
		if name := strings.ToLower(string(item)); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Parse reads a NodeInfo document of any schema from 1.0 to 2.2.
func Parse(data []byte) (Server, error) { return Read(bytes.NewReader(data)) }

// Read is Parse for a stream.
func Read(r io.Reader) (Server, error) {
	var doc document
	if err := decode(r, &doc); err != nil {
		return Server{}, err
	}
	return doc.server()
}

// document is NodeInfo or the well-known document, since either may be at the well-known path.
type document struct {
	Links             links
	Software          struct{ Name, Version text }
	Instance          struct{ Name text }
	Protocols         protocols
	OpenRegistrations Flag
	Usage             struct {
		Users                     struct{ Total, ActiveMonth, ActiveHalfyear Count }
		LocalPosts, LocalComments Count
	}
	Metadata struct {
		NodeName   text
		Private    Flag
		Federation struct{ Enabled Flag }
	}
}

func (doc *document) server() (Server, error) {
	server := Server{
		Software:          strings.ToLower(string(doc.Software.Name)),
		Version:           string(doc.Software.Version),
		Title:             string(cmp.Or(doc.Instance.Name, doc.Metadata.NodeName)),
		Accounts:          doc.Usage.Users.Total,
		MonthlyActive:     doc.Usage.Users.ActiveMonth,
		HalfYearActive:    doc.Usage.Users.ActiveHalfyear,
		Posts:             doc.Usage.LocalPosts,
		Comments:          doc.Usage.LocalComments,
		Protocols:         doc.Protocols.names(),
		OpenRegistrations: doc.OpenRegistrations,
		Private:           doc.Metadata.Private.Yes || doc.Metadata.Federation.Enabled == Flag{Known: true},
	}
	if server.Software == "" && !server.Accounts.Known && !server.OpenRegistrations.Known && !server.Private {
		return Server{}, ErrWrongDocument
	}
	return server, nil
}
