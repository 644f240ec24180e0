package seeds

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"example.org/stargazer/stargazer"
)

// maxWrapping is how many objects deep a list is looked for.
const maxWrapping = 4

// pagingFields describe the answer of an API. Their links lead to that API, not to servers.
var pagingFields = []string{"meta", "links", "pagination"}

// jsonReader collects every list in a run of JSON values.
type jsonReader struct {
	*jsontext.Decoder
	names   stargazer.Names
	objects entryList             // the outermost objects, which are the entries in JSON Lines
	lists   map[string]*entryList // by a path as jq writes it
}

func readJSON(text string, names stargazer.Names) (List, error) {
	j := jsonReader{
		Decoder: jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		names:   names, objects: entryList{unit: "object"}, lists: map[string]*entryList{},
	}
	for {
		cells, err := j.readValue("")
		if errors.Is(err, io.EOF) {
			return j.choose()
		}
		if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return List{}, fmt.Errorf("the JSON is broken on line %d: %w", 1+strings.Count(text[:broken.ByteOffset], "\n"), broken.Err)
		}
		if err != nil {
			return List{}, err
		}
		j.objects.add(len(j.objects.entries)+1, cells...)
	}
}

// choose returns the one list that names hosts. If the outermost objects name a
// single host, it may be only the source of the list that they wrap.
func (j *jsonReader) choose() (List, error) {
	chosen := j.objects.seeds(j.names)
	if len(chosen.Hosts) > 1 {
		return chosen, nil
	}
	var paths []string
	longest := len(j.objects.entries) - 1
	for _, path := range slices.Sorted(maps.Keys(j.lists)) {
		list := j.lists[path]
		switch seeds := list.seeds(j.names); {
		case len(seeds.Hosts) > 0:
			chosen, paths = seeds, append(paths, fmt.Sprintf("%.60q", "."+strings.TrimPrefix(path, ".")))
		case len(chosen.Hosts) == 0 && len(list.entries) > longest: // it best explains why there is no host
			chosen, longest = seeds, len(list.entries)
		}
	}
	if len(paths) > 1 {
		return List{}, fmt.Errorf("it has several lists of hosts, such as %s and %s: save the one that you mean as a file of its own", paths[0], paths[1])
	}
	return chosen, nil
}

// readValue collects the lists in the next value. If that is an object, it also
// returns the fields that may hold a host.
func (j *jsonReader) readValue(path string) (cells []cell, err error) {
	switch kind := j.PeekKind(); {
	case kind == '[':
		return nil, j.readList(path)
	case kind == '{' && j.StackDepth() < maxWrapping:
		return j.readObject(func(field string) error {
			if isHost(field, j.names) { // the object is keyed by host
				j.add(path, cell{text: field})
			} else if !slices.Contains(pagingFields, field) {
				_, err := j.readValue(fmt.Sprintf("%s.%.60s", path, field))
				return err
			}
			return j.SkipValue()
		})
	}
	return nil, j.SkipValue()
}

func (j *jsonReader) readList(path string) error {
	return j.readMembers(']', func() (err error) {
		var cells []cell
		switch j.PeekKind() {
		case '"':
			cells = make([]cell, 1)
			cells[0].text, err = j.readString()
		case '{':
			cells, err = j.readObject(func(string) error { return j.SkipValue() })
		default:
			err = j.SkipValue()
		}
		j.add(path, cells...)
		return err
	})
}

// readObject returns the fields that may hold a host. It leaves the value of
// each other field for other to read.
func (j *jsonReader) readObject(other func(field string) error) (cells []cell, err error) {
	err = j.readMembers('}', func() error {
		field, err := j.readString()
		if err != nil {
			return err
		}
		heading, ofHosts := hostHeading(field)
		if !ofHosts || j.PeekKind() != '"' {
			return other(field)
		}
		text, err := j.readString()
		cells = append(cells, cell{heading, text})
		return err
	})
	return cells, err
}

// readMembers reads an array or an object, from its opening to its closing bracket.
func (j *jsonReader) readMembers(closing jsontext.Kind, readMember func() error) error {
	_, err := j.ReadToken()
	for err == nil && j.PeekKind() != closing {
		err = readMember()
	}
	if err == nil {
		_, err = j.ReadToken()
	}
	return err
}

func (j *jsonReader) readString() (string, error) {
	token, err := j.ReadToken()
	return token.String(), err
}

func (j *jsonReader) add(path string, cells ...cell) {
	if j.lists[path] == nil {
		j.lists[path] = &entryList{unit: "entry"}
	}
	j.lists[path].add(len(j.lists[path].entries)+1, cells...)
}
