// Package web serves the observatory: its pages, its JSON API and its exports.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// Config is what a Site shows. Only Store is required.
type Config struct {
	Store       *store.Store
	Names       stargazer.Names
	Version     string
	PublicURL   string // while it is empty, no visits happen
	Contact     string // how to ask for removal
	DataLicense string
	Crawl       bool
	Simulated   bool         // every page says so
	Located     func() bool  // whether a geolocation file is loaded; nil is no
	Tap         bool         // the inbox tap is on
	Events      http.Handler // answers POST /events on the private side
	EventsOn    bool
	// PublishExchange shows our own server's exchange and partners on the public side.
	PublishExchange bool
	// TrustedProxies are believed when they name a client in X-Forwarded-For.
	// With none, that is one proxy on a loopback or private address.
	TrustedProxies []netip.Prefix
	// AsksRemoval reports whether a host's DNS has the opt-out TXT record.
	AsksRemoval func(context.Context, stargazer.Host) (bool, error)
	Log         *slog.Logger
}

// Site is the observatory's HTTP side. It is safe for concurrent use, and
// starts nothing that needs stopping.
type Site struct {
	config   Config
	views    views
	private  bool
	shows    disclosure
	censuses *censuses
	ledger   *ledger // nil unless this side shows the exchange
	names    *memo[namesKnown]
	forms    *forms
}

// New parses the templates. The census is loaded by the first request.
func New(config Config) (*Site, error) {
	if config.Store == nil {
		return nil, errors.New("the site needs a store")
	}
	if config.Log == nil {
		config.Log = slog.Default()
	}
	if config.Located == nil {
		config.Located = func() bool { return false }
	}
	views, err := parseViews()
	if err != nil {
		return nil, err
	}
	site := &Site{
		config: config, views: views, shows: config.public(), forms: newForms(),
		censuses: newCensuses(config.Store), names: countNames(config.Store),
	}
	if site.shows.Exchange {
		site.ledger = newLedger(config.Store, false)
	}
	return site, nil
}

// Public returns the handler for anyone.
func (s *Site) Public() http.Handler { return s.routes() }

// Private returns the handler for the admin.
func (s *Site) Private() http.Handler {
	admin := *s
	admin.private, admin.shows, admin.ledger = true, everything, newLedger(s.config.Store, true)
	r := admin.routes()
	if s.config.Events != nil {
		r.Method(http.MethodPost, "/events", s.config.Events)
	}
	return r
}

func (s *Site) routes() chi.Router {
	r := chi.NewRouter()
	r.Use(s.commonHeaders, middleware.GetHead,
		middleware.Compress(5, "text/html", "text/css", "text/csv", "application/json", "image/svg+xml"))
	r.NotFound(s.page(noSuchRoute))
	r.Get("/", toStargazing)
	r.Get("/static/{name}", s.page(s.static))
	if !s.shows.Census {
		s.promiseRoutes(r)
		return r
	}
	r.Get("/stargazing", s.page(s.stargazing))
	r.Get("/software", s.page(s.softwarePage))
	if s.shows.Exchange {
		r.Get("/exchange", s.page(s.exchangePage))
	}
	s.serverRoutes(r)
	s.operatorRoutes(r)
	s.researchRoutes(r)
	return r
}

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func (s *Site) commonHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-cache") // an opt-out shows at once
		if s.private {
			h.Set("Cache-Control", "private, no-store")
		}
		next.ServeHTTP(w, r)
	})
}

// toStargazing leaves the address relative, like every link, so that the site
// works under any path of a reverse proxy.
func toStargazing(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Location", "stargazing")
	w.WriteHeader(http.StatusFound)
}
