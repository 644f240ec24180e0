package api

import (
	"encoding/json"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
)

// appendServer writes a server as a JSON object, in the order of stargazer.Fields.
func appendServer(out []byte, server *stargazer.Server) []byte {
	out, group := append(out, '{'), ""
	for _, field := range stargazer.Fields {
		if field.Group != group && group != "" {
			out = append(out, '}')
		}
		if field.Group != group && field.Group != "" {
			out = append(appendName(out, field.Group), '{')
		}
		if group = field.Group; field.Name != "" {
			out = appendValue(appendName(out, field.Name), field.Of(server), field.Words)
		}
	}
	if group != "" {
		out = append(out, '}')
	}
	return append(out, '}')
}

// appendName starts a member of an object.
func appendName(out []byte, name string) []byte {
	if out[len(out)-1] != '{' {
		out = append(out, ',')
	}
	return append(append(append(out, '"'), name...), `":`...)
}

// appendValue writes null for a value that is unknown.
func appendValue(out []byte, value any, words bool) []byte {
	encoded := []byte("null")
	switch value := value.(type) {
	case *string:
		if *value != "" && words {
			encoded = encode(strings.Fields(*value))
		} else if *value != "" {
			encoded = encode(value)
		}
	case *uint32:
		encoded = encode(orNull(*value))
	case *time.Time:
		if !value.IsZero() {
			return append(value.UTC().AppendFormat(append(out, '"'), export.TimeFormat), '"')
		}
	case json.Marshaler: // a Count or a Flag, which cannot fail
		encoded, _ = value.MarshalJSON()
	}
	return append(out, encoded...)
}

// joined makes one JSON object of two, neither of them empty. It reuses the first one's memory.
func joined(first, second []byte) []byte {
	return append(append(first[:len(first)-1], ','), second[1:]...)
}
