package nodeinfo

import (
	"bytes"
	"io"
	"regexp"
)

var schemaRel = regexp.MustCompile(`(?i)^(?:https?://)?nodeinfo\.diaspora\.software/ns/schema/([12]\.\d)[/#]?$`)

// links takes a list of links, or one link on its own, and keeps the one to the highest schema.
type links struct{ schema, href string }

func (l *links) readFrom(s *stream) {
	readOne := func() {
		var link struct{ Rel, Href text }
		s.read(&link)
		if schema := schemaRel.FindStringSubmatch(string(link.Rel)); schema != nil && schema[1] > l.schema && link.Href != "" {
			l.schema, l.href = schema[1], string(link.Href)
		}
	}
	if s.PeekKind() == '[' {
		s.eachItem(maxItems, func(int) { readOne() })
	} else {
		readOne()
	}
}

// ParseWellKnown returns the link to the highest NodeInfo schema that
// /.well-known/nodeinfo offers. The link is as written: it may lack a scheme
// and may lead anywhere. Some servers put NodeInfo itself at that path, so
// after ErrWrongDocument the same bytes are worth giving to Parse.
func ParseWellKnown(data []byte) (href string, err error) {
	href, _, err = ReadWellKnown(bytes.NewReader(data))
	if err == nil && href == "" {
		err = ErrWrongDocument
	}
	return href, err
}

// ReadWellKnown is ParseWellKnown for a stream. If the document has no link but
// is NodeInfo itself, it returns the server instead.
func ReadWellKnown(r io.Reader) (href string, server Server, err error) {
	var doc document
	if err := decode(r, &doc); err != nil {
		return "", Server{}, err
	}
	if doc.Links.href == "" {
		server, err = doc.server()
	}
	return doc.Links.href, server, err
}
