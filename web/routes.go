package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"example.org/stargazer/stargazer"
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
func (s *serving) routes() []route {
	const get, post = http.MethodGet, http.MethodPost
	data := s.data
	return []route{
		{get, "/", everySide, redirect(http.StatusFound, "stargazing")},
		{get, "/robots.txt", everySide, ownRobots},
		{get, "/static/{name}", everySide, http.HandlerFunc(s.static)},
		{get, "/stargazing", withoutCensus, s.kept(s.promisesPage)},
		{get, "/stargazing", withCensus, s.kept(s.stargazingPage)},
		{get, "/software", withCensus, s.kept(s.softwarePage)},
		{get, "/changes", withCensus, s.kept(s.changesPage)},
		{get, "/hosting", withCensus, s.kept(s.hostingPage)},
		{get, "/crawl", withCensus, s.kept(s.crawlPage)},
		{get, "/charts/{name}.svg", withCensus, s.kept(s.chart)},
		{get, "/servers", withCensus, s.kept(s.serversPage)},
		{get, "/servers/{host}", withCensus, s.kept(s.serverPage)},
		{get, "/method", withCensus, s.kept(s.methodPage)},
		{get, "/exchange", withExchange, s.kept(s.exchangePage)},

		{get, "/operators", everySide, s.fresh(s.operatorsPage)},
		{post, "/operators/look-up", withCensus, s.page(s.lookUp)},
		{post, "/robots-checks", everySide, s.page(s.checkRobots)},
		{post, "/visit-requests", withCensus, s.hostForm(s.requestVisit)},
		{post, "/visit-requests", withoutCensus, s.hostForm(refuseVisit)},
		{post, "/removal-requests", everySide, s.hostForm(s.requestRemoval)},

		{get, "/api/v1", withCensus, s.kept(s.apiIndexPage)},
		{get, "/api/v1/", withCensus, s.kept(s.apiIndexPage)},
		{get, "/export", withCensus, s.kept(s.exportIndexPage)},
		{get, "/export/", withCensus, s.kept(s.exportIndexPage)},
		{get, "/api/v1/openapi.json", withCensus, s.kept(data.OpenAPI)},
		{get, "/api/v1/servers", withCensus, s.kept(data.Servers)},
		{get, "/api/v1/servers/{host}", withCensus, s.kept(data.Server)},
		{get, "/api/v1/servers/{host}/history", withCensus, s.kept(data.History)},
		{get, "/api/v1/stats", withCensus, s.kept(data.Stats)},
		{get, "/api/v1/changes", withCensus, s.kept(data.Changes)},
		{get, "/api/v1/series", withCensus, s.kept(data.Series)},
		{get, "/api/v1/estimates", withCensus, s.kept(data.Estimates)},
		{get, "/api/v1/software/{name}", withCensus, s.kept(data.Software)},
		{get, "/api/v1/exchange", withExchange, s.kept(data.Exchange)},
		{get, "/export/datapackage.json", withCensus, s.kept(data.DataPackage)},
		{get, "/export/hosts.json", withCensus, s.kept(data.Hosts)},
		{get, "/export/{table}.{format}", withCensus, s.streamed(data.Export)},

		{get, "/partners", adminOnly, s.kept(s.partnersPage)},
		{get, "/api/v1/partners", adminOnly, s.kept(data.Partners)},
		{get, "/api/v1/partners.csv", adminOnly, s.kept(data.PartnersCSV)},
		{post, "/events", adminOnly, s.config.Events},
		{post, "/v1/traces", adminOnly, s.config.Traces},
	}
}

func (s *side) has(r route) bool {
	return r.handler != nil && map[audience]bool{
		withCensus: s.shows.Census, withExchange: s.shows.Exchange, adminOnly: s.name == stargazer.Private,
		everySide: true, withoutCensus: !s.shows.Census,
	}[r.audience]
}

// router serves the routes that this side has.
func (s *side) router() chi.Router {
	data := api.New(api.Config{
		Store: s.config.Store, Census: s.census, Partners: s.partners, Names: s.config.Names, Log: s.config.Log,
		Side: s.name, Exchange: s.shows.Exchange, Version: s.config.Version, SiteName: s.config.SiteName, MethodURL: s.publicAddress("/method"), Provenance: s.provenance(),
	})
	router := chi.NewRouter()
	router.Use(s.commonHeaders, withoutTracking, middleware.GetHead)
	if s.name == stargazer.Public && s.shows.Census {
		router.Use(middleware.Maybe(api.AllowOtherSites, request.AsksForData))
	}
	router.Use(mendingStrays(router))
	serving := s.serving(data)
	withheld := chi.NewRouter() // only to tell a right address from a typing mistake
	router.NotFound(serving.fresh(func(w http.ResponseWriter, r *http.Request) error {
		switch isRight := withheld.Match(chi.NewRouteContext(), http.MethodGet, r.URL.Path); {
		case request.AsksForData(r) && !s.shows.Census:
			return request.NotFound("this observatory publishes no data")
		case isRight && !s.shows.Census:
			return request.NotFound("this observatory publishes no census, so it has no such page; it shows only its promises and the ways to keep it out")
		case isRight:
			return request.NotFound("this observatory does not publish what its own server exchanges with others")
		}
		return noSuchRoute(w, r)
	}).ServeHTTP)
	for _, route := range serving.routes() {
		if !s.has(route) {
			if route.audience == withCensus || route.audience == withExchange {
				withheld.Method(route.method, route.path, route.handler)
			}
			continue
		}
		router.Method(route.method, route.path, route.handler)
		if route.method == http.MethodPost && route.audience != adminOnly { // whoever opens a form's address is led to the form
			router.Get(route.path, redirect(http.StatusSeeOther, rootOf(route.path)+"operators"))
		}
	}
	return router
}

// mendingStrays redirects an address that ends in a stray slash or punctuation.
func mendingStrays(routes chi.Routes) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if meant, stray := request.MeantAddress(routes, r); stray {
				redirect(http.StatusMovedPermanently, rootOf(r.URL.EscapedPath())+meant)(w, r)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func noSuchRoute(http.ResponseWriter, *http.Request) error {
	return request.NotFound("there is nothing at this address; check it for a typing mistake")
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
		if s.name == stargazer.Private {
			h.Set("Cache-Control", "private, no-store")
		}
		next.ServeHTTP(w, r)
	})
}
