package api

import (
	_ "embed"
	"encoding/json"
	"net/http"
)

var (
	//go:embed openapi.json
	openAPI []byte
	// openAPIExchange is what a side that shows the exchange adds to the description.
	//go:embed openapi_exchange.json
	openAPIExchange []byte
)

// OpenAPI answers with the description of the routes that this side has.
func (a *API) OpenAPI(w http.ResponseWriter, r *http.Request) error {
	description := json.RawMessage(openAPI)
	if a.config.Exchange {
		var err error
		if description, err = merged(description, openAPIExchange); err != nil {
			return err
		}
	}
	return writeJSON(w, r, description)
}

// merged lays one JSON value over another. Objects are joined member by member,
// and any other value is replaced.
func merged(base, addition json.RawMessage) (json.RawMessage, error) {
	var members, added map[string]json.RawMessage
	if areObjects := json.Unmarshal(base, &members) == nil && json.Unmarshal(addition, &added) == nil; !areObjects || members == nil {
		return addition, nil
	}
	for name, value := range added {
		var err error
		if members[name], err = merged(members[name], value); err != nil {
			return nil, err
		}
	}
	return json.Marshal(members)
}
