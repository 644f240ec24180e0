package web

import (
	"net/url"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

// headline is the four totals as they stood at a time, with their change in the days before.
type headline struct {
	At      time.Time
	Past    bool
	Figures []figure

	Changes string // the address of the page on that change; empty if there has been none to tell
	Span    string // such as "in 30 days"
}

type figure struct {
	Label string
	Sum   stargazer.Count
	stats.Coverage
	AtLeast bool          // it is a sum over the servers that we have read
	Change  *stats.Change // nil if it is not followed
}

// headlineOf takes the changes since the day that the page of changes starts from by default. The query selects the same servers there.
func (f frame) headlineOf(totals stats.Sums, changes stats.Changes, query url.Values) headline {
	h := headline{At: f.When.moment, Past: f.When.Past, Span: "in " + plural(stats.UsualDays, "day"), Figures: []figure{
		{"Servers", stargazer.CountOf(totals.Servers), totals.Coverage, false, &changes.Servers},
		{"Accounts", totals.Accounts.Sum(), totals.Accounts.Coverage, true, &changes.Accounts},
		{"Monthly active", totals.MonthlyActive.Sum(), totals.MonthlyActive.Coverage, true, &changes.MonthlyActive},
		{"Posts", totals.Posts.Sum(), totals.Posts.Coverage, true, nil},
	}}
	if f.When.First > f.When.Day.Plus(-stats.UsualDays) {
		h.Span = "since " + f.When.First.Start().Format("2 Jan")
	}
	// Until a server can have been read twice, a growth of 0 would say nothing.
	if changes.Accounts.Grown != 0 || changes.MonthlyActive.Grown != 0 || f.When.moment.Sub(f.When.First.End()) > f.Promises.Revisit {
		h.Changes = f.When.link(f.Root+"changes", query)
	}
	return h
}
