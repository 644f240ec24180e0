package nodeinfo

import "regexp"

var schemaRel = regexp.MustCompile(`(?i)^(?:https?://)?nodeinfo\.diaspora\.software/ns/schema/([12]\.\d)[/#]?$`)

type link struct{ Rel, Href text }

// links takes a list of links, or one link on its own.
type links [maxItems]link

func (l *links) UnmarshalJSON(value []byte) error {
	if value[0] == '{' {
		return decode(value, &l[0])
	}
	return decode(value, (*[maxItems]link)(l))
}

// ParseWellKnown returns the link to the highest NodeInfo schema that
// /.well-known/nodeinfo offers. The link is as written: it may lack a scheme
// and may lead anywhere. Some servers put NodeInfo itself at that path, so
// after ErrWrongDocument the same bytes are worth giving to Parse.
func ParseWellKnown(data []byte) (href string, err error) {
	var doc struct{ Links links }
	if err := decode(data, &doc); err != nil {
		return "", err
	}
	var highest string
	for _, link := range doc.Links {
		if schema := schemaRel.FindStringSubmatch(string(link.Rel)); schema != nil && schema[1] > highest && link.Href != "" {
			highest, href = schema[1], string(link.Href)
		}
	}
	if href == "" {
		return "", ErrWrongDocument
	}
	return href, nil
}
