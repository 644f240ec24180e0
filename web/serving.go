package web

import (
	"net/http"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/web/api"
	"example.org/stargazer/web/internal/fairqueue"
	"example.org/stargazer/web/internal/pagecache"
	"example.org/stargazer/web/internal/request"
)

// Each export under way has buffers of its own, of up to 20 MiB.
const exportsInAll, exportsEach = 6, 2

// serving is how one side shares its work among readers. Each kind of work gets
// half of the cores at most, which leaves room for the tap, events and the crawl.
type serving struct {
	*side
	data                 *api.API
	cache                *pagecache.Cache
	quick, slow, exports *fairqueue.Line
	cores                int
}

func (s *side) serving(data *api.API) *serving {
	cores := max(runtime.GOMAXPROCS(0)/2, 1)
	lifetime := min(max(s.config.Store.Schedule().Pace/6, time.Second), 10*time.Second)
	return &serving{
		side: s, data: data, cores: cores, cache: pagecache.NewCache(s.config.Store.Moment, lifetime),
		quick: fairqueue.NewLine(cores, 1), slow: fairqueue.NewLine(cores, 1), exports: fairqueue.NewLine(exportsInAll, exportsEach),
	}
}

// kept serves an answer that is the same for every reader. The private side keeps
// none, since it shows deliveries as they are counted.
func (s *serving) kept(handle request.Handler) http.Handler {
	if s.name == stargazer.Private {
		return s.fresh(handle)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, err := s.cache.Get(r.Context(), r.URL.RequestURI(),
			func(work func()) error { return s.inLine(r, work) }, func() *pagecache.Answer { return s.record(handle, r) })
		s.send(w, r, answer, err)
	})
}

// fresh serves an answer that is worked out for each request.
func (s *serving) fresh(handle request.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var answer *pagecache.Answer
		err := s.inLine(r, func() { answer = s.record(handle, r) })
		s.send(w, r, answer, err)
	})
}

var readsHistory = regexp.MustCompile(`^/(changes|charts/|api/v1/(changes|series))`)

// inLine keeps the requests that read the past, as a software's page does, from holding up the others.
func (s *serving) inLine(r *http.Request, work func()) error {
	line, query := s.quick, r.URL.Query()
	if query.Get("at") != "" || query.Get("day") != "" || query.Get("from") != "" || query.Get("name") != "" || readsHistory.MatchString(r.URL.Path) {
		line = s.slow
	}
	return line.Do(r.Context(), s.clientOf(r), work)
}

func (s *serving) record(handle request.Handler, r *http.Request) *pagecache.Answer {
	return pagecache.Record(func(w http.ResponseWriter) { s.explaining(handle, r).ServeHTTP(w, r) })
}

func (s *serving) send(w http.ResponseWriter, r *http.Request, answer *pagecache.Answer, err error) {
	switch {
	case err == nil:
		answer.ServeHTTP(w, r)
	case r.Context().Err() == nil: // Otherwise the reader has left.
		s.record(func(http.ResponseWriter, *http.Request) error { return err }, r).ServeHTTP(w, r)
	}
}

// explaining shows a handler's errors as JSON where data was asked for, and otherwise as a page.
func (s *serving) explaining(handle request.Handler, r *http.Request) http.Handler {
	if request.AsksForData(r) {
		return s.data.Serve(handle)
	}
	return s.page(handle)
}

// clientOf takes an IPv6 client by the largest network that one subscriber is given.
func (s *serving) clientOf(r *http.Request) string {
	return networkOf(clientOf(r, s.config.TrustedProxies), 48)
}

// streamed serves a file that is too large to hold.
func (s *serving) streamed(handle request.Handler) http.Handler {
	stream := fairqueue.InTurns(s.cores, pagecache.Compress(s.data.Serve(handle)))
	return s.data.Serve(func(w http.ResponseWriter, r *http.Request) error {
		return s.exports.Do(r.Context(), s.clientOf(r), func() { stream.ServeHTTP(w, r) })
	})
}

// tracking matches the parameters that other sites add to the links that they pass on.
var tracking = regexp.MustCompile(`^(?i)(utm_\w+|mtm_\w+|pk_\w+|mc_\w+|_hs\w+|\w*clid|igshi?d?|mibextid|[gw]braid|ref|ref_src|ref_url|si|_ga|_gl)(=|$)`)

func withoutTracking(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			r = r.Clone(r.Context())
			r.URL.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(r.URL.RawQuery, "&"), tracking.MatchString), "&")
		}
		next.ServeHTTP(w, r)
	})
}

// ownRobots keeps crawlers out of dates, filters and files, whose addresses are unlimited in number.
var ownRobots = fixed("text/plain; charset=utf-8", "max-age=86400", []byte(`User-agent: *
Allow: /software?name=
Disallow: /software?name=*&
Disallow: /*?
Disallow: /api/v1/servers
Disallow: /export/*.
`))

// fixed is an answer that never changes while the program runs.
func fixed(contentType, cacheControl string, content []byte) http.Handler {
	return pagecache.Record(func(w http.ResponseWriter) {
		w.Header().Set("Cache-Control", cacheControl)
		request.Send(w, http.StatusOK, contentType, content)
	})
}
