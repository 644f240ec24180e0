package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/web/internal/request"
)

type operatorsPage struct {
	frame
	Answer formAnswer
	Typed  string     // what the fields for a host hold
	Report hostReport // of the host that was asked for, if one was
	Robots robotsCheck
}

// ServerAt lets the page share a template with a server's page.
func (p operatorsPage) ServerAt() stargazer.Host { return p.Report.ServerAt }

// hostReport is what anyone may learn of a name. It is the same whether or not a
// peer list names it, and never says why a visit was or will be made.
type hostReport struct {
	serverView
	Visit     stargazer.Visit // with no outcome if there was none
	Earliest  time.Time       // zero if a visit waits only for its place in the queue
	Removed   bool            // on request, so it is never visited again
	ServerAt  stargazer.Host  // the listed server that gives this name as the domain of its accounts
	KeptOutBy stargazer.Host  // the domain that this name gives as its own, if that keeps us out
	Visited   bool            // even if no record of the visit is kept
	Requested bool
	VisitBar  string // why no visit may be requested, if so
}

func (s *side) hostReport(ctx context.Context, host stargazer.Host) (hostReport, error) {
	now, err := s.config.Store.Now(ctx)
	if err != nil {
		return hostReport{}, err
	}
	server, err := s.census.Server(ctx, host, time.Time{})
	report := hostReport{serverView: viewOf(server, now), VisitBar: s.visitBar(server)}
	if err != nil {
		return report, err
	}
	if server.Status != stargazer.Alias {
		if report.ServerAt, err = s.config.Store.ServerOfDomain(ctx, host); err != nil {
			return report, err
		}
	}
	if report.KeptOutBy, err = s.config.Store.KeptOutBy(ctx, host); err != nil {
		return report, err
	}
	if report.Visit, err = s.config.Store.LastVisit(ctx, host); err != nil && !errors.Is(err, store.ErrNotFound) {
		return report, err
	}
	hold, err := s.config.Store.Hold(ctx, host)
	if err != nil {
		return report, err
	}
	queued, err := s.config.Store.Queued(ctx, host)
	report.Earliest, report.Removed = hold.Until, hold.Removed
	report.Requested, report.Visited = queued.Requested, !queued.LastVisit.IsZero()
	if server.Status == stargazer.OptedOut && !hold.Until.After(queued.Earliest) {
		report.Earliest = time.Time{} // it would tell when the server was last visited
	}
	return report, err
}

func (s *side) operatorsPage(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	typed := p.Text("host")
	p.At() // The page is about the present, but its links carry a date on.
	err := p.Check()
	var host stargazer.Host
	if err == nil && typed != "" {
		host, err = request.TypedHost(s.config.Names, typed)
	}
	if err != nil {
		return s.showOperators(w, r, operatorsPage{Answer: s.answerOf(w, r, err), Typed: request.ServerPart(typed)}, "")
	}
	return s.showOperators(w, r, operatorsPage{}, host)
}

// lookUp takes what was typed in a body, so that a handle is in no address that
// a proxy logs or a browser remembers.
func (s *side) lookUp(w http.ResponseWriter, r *http.Request) error {
	host, err := s.postedHost(w, r)
	if err != nil {
		return s.showOperators(w, r, operatorsPage{Answer: s.answerOf(w, r, err), Typed: request.ServerPart(r.Form.Get("host"))}, "")
	}
	redirect(http.StatusSeeOther, rootOf(r.URL.EscapedPath())+"operators?host="+string(host))(w, r)
	return nil
}

func (s *side) showOperators(w http.ResponseWriter, r *http.Request, page operatorsPage, host stargazer.Host) (err error) {
	if page.Report.Host = host; host != "" && s.shows.Census {
		if page.Report, err = s.hostReport(r.Context(), host); err != nil {
			return err
		}
	}
	page.Typed = cmp.Or(string(host), page.Typed)
	page.frame = s.frame(r, "For operators")
	page.When = carriedDate(r)
	page.Section = "operators" // also when it answers a form
	page.Robots.NodeInfoPath = cmp.Or(page.Robots.NodeInfoPath, usualNodeInfoPath)
	return s.views.render(w, cmp.Or(page.Answer.Status, http.StatusOK), "operators", page)
}
