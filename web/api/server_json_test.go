package api

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
)

func TestExportsUseTheFieldNamesOfTheAPI(t *testing.T) {
	t.Parallel()
	encoded := appendServer(nil, &stargazer.Server{})
	var fields map[string]json.RawMessage
	if json.Unmarshal(encoded, &fields) != nil || json.Unmarshal(fields["location"], &fields) != nil {
		t.Fatalf("this is not JSON: %s", encoded)
	}
	delete(fields, "location")
	var columns []string
	for _, field := range export.Servers.Fields {
		if field.Name != "counted" { // It depends on the export's time.
			columns = append(columns, field.Name)
		}
	}
	slices.Sort(columns)
	if names := slices.Sorted(maps.Keys(fields)); !slices.Equal(columns, names) {
		t.Errorf("columns %v, fields %v", columns, names)
	}
}

func TestOpenAPIDescribesEveryFieldOfAServer(t *testing.T) {
	t.Parallel()
	description, err := openapi3.NewLoader().LoadFromData(openAPI)
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range stargazer.Fields {
		object := description.Components.Schemas["Server"]
		if field.Group != "" {
			object = object.Value.Properties[field.Group]
		}
		if field.Name != "" && (object == nil || object.Value.Properties[field.Name] == nil) {
			t.Errorf("add %s to the Server schema in openapi.json", field.Name)
		}
	}
}
