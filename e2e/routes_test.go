package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/web"
)

// publicPaths asks the router for its routes, so that no test misses a new one.
// A route that takes a host comes once for each of the hosts.
func publicPaths(t testing.TB, db *storetest.DB, method string, hosts ...string) (paths []string) {
	t.Helper()
	site, err := web.New(web.Config{Store: db.Store, PublishExchange: true})
	expect.NoError(t, err)
	fillings := map[string][]string{"{host}": hosts, "{name}": {"no-such-file", "mastodon", "accounts"}}
	for _, table := range (export.Edition{Exchange: true}).Tables() {
		for _, format := range export.Formats {
			fillings["{table}.{format}"] = append(fillings["{table}.{format}"], table.Name+"."+format.Name)
		}
	}
	expect.NoError(t, chi.Walk(site.Public().(chi.Routes), func(routed, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		first, last := strings.IndexAny(route, "{*"), strings.LastIndexAny(route, "}*")
		switch {
		case routed != method:
		case first < 0:
			paths = append(paths, route)
		case fillings[route[first:last+1]] == nil:
			t.Fatalf("publicPaths needs values for %s", route)
		default:
			for _, value := range fillings[route[first:last+1]] {
				paths = append(paths, route[:first]+value+route[last+1:])
			}
		}
		return nil
	}))
	slices.Sort(paths)
	return paths
}
