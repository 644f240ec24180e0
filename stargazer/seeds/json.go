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
	names        stargazer.Names
	objects      entryList             // the outermost objects, which are the entries in JSON Lines
	sizeHeadings map[string]string     // by field, since the same few come in every entry
	lists        map[string]*entryList // by a path as jq writes it
}

func readJSON(text string, names stargazer.Names) (List, error) {
	j := jsonReader{
		Decoder: jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		names:   names, objects: entryList{unit: "object"}, lists: map[string]*entryList{}, sizeHeadings: map[string]string{},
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
	var outer string
	longest := len(j.objects.entries) - 1
	for _, path := range slices.Sorted(maps.Keys(j.lists)) {
		list := j.lists[path]
		switch seeds := list.seeds(j.names); {
		case len(paths) > 0 && strings.HasPrefix(path, outer+"[]"): // It belongs to the entries of the list that was chosen.
		case len(seeds.Hosts) > 0:
			outer = path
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
				sizes, err := j.readSizes("")
				j.add(path, append(sizes, cell{text: field})...)
				return err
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
			cells, err = j.readObject(func(field string) error {
				if j.PeekKind() == '[' && j.StackDepth() < maxWrapping && !slices.Contains(pagingFields, field) { // The entry may be a page of a longer list.
					return j.readList(fmt.Sprintf("%s[].%.60s", path, field))
				}
				return j.SkipValue()
			})
		case '[':
			if j.StackDepth() < maxWrapping {
				return j.readList(path)
			}
			err = j.SkipValue()
		default:
			err = j.SkipValue()
		}
		j.add(path, cells...)
		return err
	})
}

// readObject returns the fields that may hold a host or a size. It leaves the value of
// each other field for other to read.
func (j *jsonReader) readObject(other func(field string) error) (cells []cell, err error) {
	err = j.readMembers('}', func() error {
		field, err := j.readString()
		if err != nil {
			return err
		}
		if kind := j.PeekKind(); kind != '{' && kind != '[' && j.sizeHeading(field) != "" || kind == '{' && slices.Contains(sizeObjects, field) {
			sizes, err := j.readSizes(field)
			cells = append(cells, sizes...)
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

// sizeObjects are the fields in which directories and NodeInfo keep a server's counts.
var sizeObjects = []string{"stats", "usage", "users"}

// readSizes reads the next value, and returns the sizes in it. A nested field goes by its whole path, as in "usage users total".
func (j *jsonReader) readSizes(name string) (cells []cell, err error) {
	switch kind := j.PeekKind(); {
	case kind == '{' && j.StackDepth() < 2*maxWrapping:
		err = j.readMembers('}', func() error {
			field, err := j.readString()
			if err != nil {
				return err
			}
			sizes, err := j.readSizes(name + " " + field)
			cells = append(cells, sizes...)
			return err
		})
		return cells, err
	case (kind == '"' || kind == '0') && j.sizeHeading(name) != "":
		text, err := j.readString()
		return []cell{{j.sizeHeading(name), text}}, err
	}
	return nil, j.SkipValue()
}

func (j *jsonReader) sizeHeading(field string) string {
	heading, known := j.sizeHeadings[field]
	if !known {
		heading = sizeHeading(field)
		j.sizeHeadings[field] = heading
	}
	return heading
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
