package nodeinfo

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// stream reads JSON one token at a time. json.Unmarshal would hold the whole document.
type stream struct {
	*jsontext.Decoder
	source *repairer
	err    error // the first, after which nothing more is read
}

func newStream(r io.Reader) *stream {
	source := newRepairer(r)
	return &stream{source: source, Decoder: jsontext.NewDecoder(source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
}

// decode fills doc, leaving fields of the wrong type empty.
func decode(r io.Reader, doc any) error {
	s := newStream(r)
	if s.read(doc); s.err == nil {
		if s.token(); s.err == io.EOF { //nolint:errorlint // a wrapped one is in the middle of a value
			return nil
		}
	}
	return s.failure()
}

// failure is the reader's own error, or else ErrNotJSON.
func (s *stream) failure() error {
	if s.source.err != nil && !errors.Is(s.source.err, io.EOF) {
		return s.source.err
	}
	return ErrNotJSON
}

func (s *stream) token() (token jsontext.Token) {
	if s.err == nil {
		token, s.err = s.ReadToken()
	}
	return token
}

func (s *stream) skip() {
	if s.err == nil {
		s.err = s.SkipValue()
	}
}

// before reports whether more comes before the given closing bracket.
func (s *stream) before(end jsontext.Kind) bool { return s.err == nil && s.PeekKind() != end }

// eachItem has the first items of a list read, and skips the rest.
func (s *stream) eachItem(most int, read func(index int)) {
	s.token()
	for i := 0; s.before(']'); i++ {
		if i < most {
			read(i)
		} else {
			s.skip()
		}
	}
	s.token()
}

// read fills what the pointer points to from the next value, or skips a value of the
// wrong type. A json.Unmarshaler is given no objects or lists, which may be of any size.
func (s *stream) read(pointer any) {
	if s.err != nil {
		return
	}
	if shaped, ok := pointer.(interface{ readFrom(*stream) }); ok {
		shaped.readFrom(s)
		return
	}
	scalar, isScalar := pointer.(json.Unmarshaler)
	switch target, kind := reflect.ValueOf(pointer).Elem(), s.PeekKind(); {
	case isScalar && kind != '{' && kind != '[':
		var value jsontext.Value
		if value, s.err = s.ReadValue(); s.err == nil {
			s.err = scalar.UnmarshalJSON(value)
		}
	case !isScalar && kind == '{' && target.Kind() == reflect.Struct:
		s.readMembers(target)
	case kind == '[' && target.Kind() == reflect.Array:
		s.eachItem(target.Len(), func(i int) { s.read(target.Index(i).Addr().Interface()) })
	default:
		s.skip()
	}
}

// readMembers matches names to fields as encoding/json does: by tag or by name, in any case.
func (s *stream) readMembers(target reflect.Value) {
	names := make([]string, target.NumField())
	for i := range names {
		field := target.Type().Field(i)
		names[i] = cmp.Or(field.Tag.Get("json"), field.Name)
	}
	for s.token(); s.before('}'); {
		name := s.token().String()
		if i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
			s.read(target.Field(i).Addr().Interface())
		} else {
			s.skip()
		}
	}
	s.token()
}
