package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/web/api"
	"example.org/stargazer/web/internal/request"
)

// audience says which sides have a route. The private side shows everything, so
// it has all but withoutCensus.
type audience int

const (
	withCensus   audience = iota // the default, so that a new route is closed where no census is shown
	withExchange                 // sides that show our own server's exchange
	adminOnly                    // the private side

	// A public side that shows no census knows only our own server's partners. Give
	// a route one of these only if its answer there is the same whatever the database holds.
	everySide
	withoutCensus
)

type route struct {
	method, path string
	audience     audience
	handler      http.Handler
}

// routes is the table of every address that the site answers.
func (s *side) routes(data *api.API) []route {
	const get, post = http.MethodGet, http.MethodPost
	return []route{
		{get, "/", everySide, redirect(http.StatusFound, "stargazing")},
		{get, "/static/{name}", everySide, s.page(s.static)},
		{get, "/stargazing", withoutCensus, s.page(s.promisesPage)},
		{get, "/stargazing", withCensus, s.page(s.stargazingPage)},
		{get, "/software", withCensus, s.page(s.softwarePage(census.NewAdoptions(s.config.Store)))},
		{get, "/servers", withCensus, s.page(s.serversPage)},
		{get, "/servers/{host}", withCensus, s.page(s.serverPage)},
		{get, "/method", withCensus, s.page(s.methodPage)},
		{get, "/exchange", withExchange, s.page(s.exchangePage)},

		{get, "/operators", everySide, s.page(s.operatorsPage)},
		{post, "/operators/look-up", withCensus, s.page(s.lookUp)},
		{post, "/robots-checks", everySide, s.page(s.checkRobots)},
		{post, "/visit-requests", withCensus, s.hostForm(s.requestVisit)},
		{post, "/visit-requests", withoutCensus, s.hostForm(refuseVisit)},
		{post, "/removal-requests", everySide, s.hostForm(s.requestRemoval)},

		{get, "/api/v1/openapi.json", withCensus, data.Serve(data.OpenAPI)},
		{get, "/api/v1/servers", withCensus, data.Serve(data.Servers)},
		{get, "/api/v1/servers/{host}", withCensus, data.Serve(data.Server)},
		{get, "/api/v1/servers/{host}/history", withCensus, data.Serve(data.History)},
		{get, "/api/v1/stats", withCensus, data.Serve(data.Stats)},
		{get, "/api/v1/estimates", withCensus, data.Serve(data.Estimates)},
		{get, "/api/v1/software/{name}", withCensus, data.Serve(data.Software)},
		{get, "/api/v1/exchange", withExchange, data.Serve(data.Exchange)},
		{get, "/export/datapackage.json", withCensus, data.Serve(data.DataPackage)},
		{get, "/export/{table}.{format}", withCensus, data.Serve(data.Export)},

		{get, "/partners", adminOnly, s.page(s.partnersPage)},
		{get, "/api/v1/partners", adminOnly, data.Serve(data.Partners)},
		{get, "/api/v1/partners.csv", adminOnly, data.Serve(data.PartnersCSV)},
		{post, "/events", adminOnly, s.config.Events},
		{post, "/v1/traces", adminOnly, s.config.Traces},
	}
}

func (s *side) has(r route) bool {
	return r.handler != nil && map[audience]bool{
		withCensus: s.shows.Census, withExchange: s.shows.Exchange, adminOnly: s.name == census.Private,
		everySide: true, withoutCensus: !s.shows.Census,
	}[r.audience]
}

// router serves the routes that this side has.
func (s *side) router() chi.Router {
	data := api.New(api.Config{
		Store: s.config.Store, Census: s.census, Names: s.config.Names, Log: s.config.Log, Side: s.name, Exchange: s.shows.Exchange,
		Version: s.config.Version, MethodURL: s.publicAddress("/method"), Provenance: s.provenance(),
	})
	router := chi.NewRouter()
	router.Use(s.commonHeaders, middleware.GetHead,
		middleware.Compress(5, "text/html", "text/css", "text/csv", "application/json", export.JSONL.MediaType, "image/svg+xml"))
	if s.name == census.Public && s.shows.Census {
		router.Use(middleware.Maybe(api.AllowOtherSites, asksForData))
	}
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !asksForData(r):
			s.page(noSuchRoute)(w, r)
		case s.shows.Census:
			data.Serve(noSuchRoute)(w, r)
		default:
			data.Serve(notPublished)(w, r)
		}
	})
	for _, route := range s.routes(data) {
		if !s.has(route) {
			continue
		}
		router.Method(route.method, route.path, route.handler)
		if route.method == http.MethodPost && route.audience != adminOnly { // whoever opens a form's address is led to the form
			router.Get(route.path, redirect(http.StatusSeeOther, rootOf(route.path)+"operators"))
		}
	}
	return router
}

func asksForData(r *http.Request) bool {
	return firstSegment(r) == "api" || firstSegment(r) == "export"
}

func noSuchRoute(http.ResponseWriter, *http.Request) error {
	return request.NotFound("there is nothing at this address")
}

func notPublished(http.ResponseWriter, *http.Request) error {
	return request.NotFound("this observatory publishes no data")
}

// redirect leaves the address relative, which http.Redirect does not. Like every
// link, it then works under any path of a reverse proxy.
func redirect(status int, address string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", address)
		w.WriteHeader(status)
	}
}

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func (s *side) commonHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-cache") // an opt-out shows at once
		if s.name == census.Private {
			h.Set("Cache-Control", "private, no-store")
		}
		next.ServeHTTP(w, r)
	})
}
