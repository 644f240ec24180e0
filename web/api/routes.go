package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Route is one address of the API, as the OpenAPI description has it.
type Route struct{ Path, Summary string }

// Complete reports whether the path has no part to fill in, so that it can be a link.
func (r Route) Complete() bool { return !strings.Contains(r.Path, "{") }

// Routes lists this side's addresses under /api/.
func (a *API) Routes() (routes []Route, err error) {
	var description struct {
		Paths map[string]struct{ Get struct{ Summary string } }
	}
	if err := json.Unmarshal(a.description(), &description); err != nil {
		return nil, fmt.Errorf("read the OpenAPI description: %w", err)
	}
	for _, path := range slices.Sorted(maps.Keys(description.Paths)) {
		if strings.HasPrefix(path, "/api/") {
			routes = append(routes, Route{path, description.Paths[path].Get.Summary})
		}
	}
	return routes, nil
}
