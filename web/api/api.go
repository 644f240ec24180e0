// Package api answers the requests for data: the JSON API, its OpenAPI
// description and the export files. Package web routes requests to it. Start
// with api.go; openapi.json defines every answer.
package api

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/partners"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/web/internal/request"
)

// Config is what the API of one side answers from.
type Config struct {
	Store      *store.Store
	Census     *census.Reader
	Partners   *partners.Reader
	Names      stargazer.Names
	Log        *slog.Logger
	Side       stargazer.Side
	Exchange   bool   // this side shows our own server's exchange
	Version    string // of this program
	SiteName   string // who runs this observatory
	MethodURL  string // of the public page on data and method; empty if there is none
	Provenance Provenance
}

// Provenance goes with every answer that holds data.
type Provenance struct {
	Attribution export.Attribution `json:"attribution"`
	License     string             `json:"license,omitempty"`
	Simulated   bool               `json:"simulated,omitempty"`
}

// API has a request.Handler for each route.
type API struct {
	config   Config
	source   export.Source
	patience time.Duration // with a slow reader of an export
}

// New returns the API of one side.
func New(config Config) *API {
	return &API{config, config.Store, readerPatience}
}

// Serve runs a handler, and writes its errors as JSON.
func (a *API) Serve(handle request.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			refused := request.RefusalFor(a.config.Log, w, r, err)
			request.Send(w, refused.Status, "application/json", append(encode(refused), '\n'))
		}
	}
}

// askedCensus returns the census at the time asked for. Read any other parameters first, since it checks them all.
func (a *API) askedCensus(r *http.Request, p *request.Params) (*census.Census, error) {
	at := p.At()
	if err := p.Check(); err != nil {
		return nil, err
	}
	return a.config.Census.At(r.Context(), at)
}

// AllowOtherSites lets any site's scripts read the answers. Do not use it on the
// private side: that has no login, so it must stay closed to the pages that its admin visits.
func AllowOtherSites(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Access-Control-Allow-Origin", "*")
		if r.Method != http.MethodOptions {
			h.Set("Access-Control-Expose-Headers", "Content-Disposition, ETag, Link, Retry-After")
			next.ServeHTTP(w, r)
			return
		}
		h.Set("Access-Control-Allow-Methods", "GET, HEAD")
		h.Set("Access-Control-Allow-Headers", "*")
		h.Set("Access-Control-Max-Age", "86400")
		w.WriteHeader(http.StatusNoContent)
	})
}

// encode is json.Marshal for our own types, which fail only through a mistake in the code.
func encode(answer any) []byte {
	body, err := json.Marshal(answer)
	if err != nil {
		panic(fmt.Errorf("encode the answer: %w", err))
	}
	return body
}

// writeJSON always returns nil, so that a handler can end with it.
func writeJSON(w http.ResponseWriter, body []byte) error {
	request.Send(w, http.StatusOK, "application/json", append(body, '\n'))
	return nil
}

// orNull makes null of a zero value, which stands for unknown.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func timeOrNull(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(export.TimeFormat))
}
