package api

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// serverJSON is a server's fields as one JSON object, in the order of
// stargazer.Fields. Other members of the same object can stand around them.
type serverJSON struct {
	server        *stargazer.Server
	before, after any // structs with at least one member, or nil
}

// MarshalJSON implements json.Marshaler.
func (s serverJSON) MarshalJSON() ([]byte, error) {
	out, group := append(make([]byte, 0, 640), '{'), ""
	if s.before != nil {
		members, err := json.Marshal(s.before)
		if err != nil {
			return nil, err
		}
		out = append(out, members[1:len(members)-1]...)
	}
	for _, field := range stargazer.Fields {
		if field.Name == "" {
			continue
		}
		if field.Group != group && group != "" {
			out = append(out, '}')
		}
		if field.Group != group && field.Group != "" {
			out = append(appendName(out, field.Group), '{')
		}
		out, group = appendValue(appendName(out, field.Name), field, s.server), field.Group
	}
	if group != "" {
		out = append(out, '}')
	}
	if s.after == nil {
		return append(out, '}'), nil
	}
	members, err := json.Marshal(s.after)
	return append(append(out, ','), bytes.TrimPrefix(members, []byte("{"))...), err
}

// appendName starts a member of an object.
func appendName(out []byte, name string) []byte {
	if out[len(out)-1] != '{' {
		out = append(out, ',')
	}
	return append(append(append(out, '"'), name...), `":`...)
}

// appendValue writes null for a value that is unknown.
func appendValue(out []byte, field stargazer.Field, server *stargazer.Server) []byte {
	value := field.Of(server)
	switch typed := value.(type) {
	case *string:
		if value = orNull(*typed); field.Words && *typed != "" {
			value = strings.Fields(*typed)
		}
	case *uint32:
		value = orNull(*typed)
	case *time.Time:
		value = timeOrNull(*typed)
	}
	encoded, _ := json.Marshal(value) // no type that a Field may have can fail
	return append(out, encoded...)
}
