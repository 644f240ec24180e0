// Package web is the observatory's site: the routes, the pages and the operators'
// forms. Start with routes.go, which lists every address and the sides that have
// it. Each page has a page_*.go file and a template of the same name, and each
// form a form_*.go file. Package api answers the requests for data.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/partners"
	"example.org/stargazer/stargazer/store"
)

// Config is what a Site shows. Only Store is required.
type Config struct {
	Store       *store.Store
	Names       stargazer.Names
	Version     string
	PublicURL   string // while it is empty, no visits happen
	SiteName    string // who runs this observatory
	Contact     string // how to ask for removal
	DataLicense string
	Crawl       bool
	Crawled     bool         // the database has crawled before
	Simulated   bool         // every page says so
	Located     func() bool  // whether a geolocation file is loaded; nil is no
	Tap         bool         // the inbox tap is on
	Events      http.Handler // answers POST /events on the private side
	Traces      http.Handler // answers POST /v1/traces there
	EventsOn    bool
	Faults      func() exchange.Faults // of the tap and the reports; may be nil
	Seeded      bool                   // the crawl was given a seed
	GeoUpdate   bool
	Notifies    bool // notices go to a webhook
	// PublishExchange shows our own server's exchange and partners on the public side.
	PublishExchange bool
	// TrustedProxies are believed when they name a client in X-Forwarded-For.
	// With none, that is one proxy on a loopback or private address.
	TrustedProxies []netip.Prefix
	// AsksRemoval reports whether a host's DNS has the opt-out TXT record.
	AsksRemoval func(context.Context, stargazer.Host) (bool, error)
	Log         *slog.Logger
}

// Site serves the public and the private side. It is safe for concurrent use, and
// starts nothing that needs stopping.
type Site struct {
	config   Config
	views    views
	census   *census.Reader
	partners *partners.Reader

	limiter     *limiter
	removing    sync.Mutex // lets one removal at a time be checked against the cap and made
	removalTime time.Duration
}

// side is the site as it is served to the public or to the admin. Every handler
// is a method of it.
type side struct {
	*Site
	name  stargazer.Side
	shows disclosure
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
	views, err := allViews()
	if err != nil {
		return nil, err
	}
	servers := census.NewReader(config.Store)
	return &Site{
		config: config, views: views, census: servers, partners: partners.NewReader(config.Store, servers),
		limiter: newLimiter(), removalTime: discreetRemovalTime,
	}, nil
}

// Public returns the handler for anyone.
func (s *Site) Public() http.Handler { return (&side{s, stargazer.Public, s.config.public()}).router() }

// Private returns the handler for the admin.
func (s *Site) Private() http.Handler { return (&side{s, stargazer.Private, everything}).router() }
