package api

import (
	_ "embed"
	"encoding/json"
	"net/http"

	"example.org/stargazer/stargazer"
)

var (
	//go:embed openapi.json
	openAPI []byte
	// openAPIExchange is what a side that shows the exchange adds to the description.
	//go:embed openapi_exchange.json
	openAPIExchange []byte
	// openAPIPartners is what the private side adds.
	//go:embed openapi_partners.json
	openAPIPartners []byte
)

// OpenAPI answers with the description of the routes that this side has.
func (a *API) OpenAPI(w http.ResponseWriter, r *http.Request) error {
	return writeJSON(w, encode(a.description()))
}

func (a *API) description() json.RawMessage {
	description := json.RawMessage(openAPI)
	if a.config.Exchange {
		description = merged(description, openAPIExchange)
	}
	if a.config.Side == stargazer.Private {
		description = merged(description, openAPIPartners)
	}
	return description
}

// merged lays one JSON value over another. Objects are joined member by member,
// and any other value is replaced.
func merged(base, addition json.RawMessage) json.RawMessage {
	var members, added map[string]json.RawMessage
	if areObjects := json.Unmarshal(base, &members) == nil && json.Unmarshal(addition, &added) == nil; !areObjects || members == nil {
		return addition
	}
	for name, value := range added {
		members[name] = merged(members[name], value)
	}
	return encode(members)
}
