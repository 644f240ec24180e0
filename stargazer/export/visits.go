package export

import (
	"time"

	"example.org/stargazer/stargazer"
)

// Visits is the outcome of each visit to a listed server.
var Visits = withRows(Table{
	Name: "visits", Key: []string{"host", "ended_at"},
	Definition: "One row for each visit after which the server was listed, for studies of survival and outages. " +
		"A server's rows begin with its first description. We know nothing of the time between two visits.",
}, Source.Visits, []column[stargazer.Visit]{
	text("host", "The server's name, in lower-case ASCII.",
		func(v *stargazer.Visit) string { return string(v.Host) }),
	instant("ended_at", "When the visit ended.",
		func(v *stargazer.Visit) time.Time { return v.EndedAt }),
	text("outcome", "described; or why not: gone (robots.txt gave 410), robots_unreadable, not_a_server (it answered with no description), "+
		"points_elsewhere, failed (a refused connection, a bad certificate, 5xx or a timeout), unreachable (no packet came back) or no_such_name (not in DNS).",
		func(v *stargazer.Visit) string { return string(v.Outcome) }),
})
