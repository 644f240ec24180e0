package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

type operatorsPage struct {
	frame
	Promises    promises
	Notice      notice
	Standing    standing // of the host that was asked for, if one was
	Robots      robotsCheck
	Label, Text string // of the TXT record
}

// ServerAt lets the page share a template with a server's page.
func (p operatorsPage) ServerAt() stargazer.Host { return p.Standing.ServerAt }

// standing is what anyone may learn of a name. It is the same whether or not a
// peer list names it, and never says why a visit was or will be made.
type standing struct {
	serverView
	Visit     stargazer.Visit // with no outcome if there was none
	Earliest  time.Time       // zero if nothing but its turn holds a visit back
	Removed   bool
	ServerAt  stargazer.Host // the listed server that gives this name as the domain of its accounts
	Requested bool
	VisitBar  string
}

func (s *Site) standingOf(ctx context.Context, host stargazer.Host) (standing, error) {
	server, err := s.serverOrNone(ctx, host, time.Time{})
	st := standing{serverView: server, VisitBar: s.visitBar(server)}
	if err != nil {
		return st, err
	}
	if server.Status != stargazer.Alias {
		if st.ServerAt, err = s.config.Store.ServerOfDomain(ctx, host); err != nil {
			return st, err
		}
	}
	if st.Visit, err = s.config.Store.LastVisit(ctx, host); err != nil && !errors.Is(err, store.ErrNotFound) {
		return st, err
	}
	hold, err := s.config.Store.Hold(ctx, host)
	if err != nil {
		return st, err
	}
	queued, err := s.config.Store.Queued(ctx, host)
	st.Earliest, st.Removed, st.Requested = hold.Until, hold.Removed, queued.Requested
	if server.Status == stargazer.OptedOut && !hold.Until.After(queued.Earliest) {
		st.Earliest = time.Time{} // it would tell when the server was last visited
	}
	return st, err
}

func (s *Site) operatorsPage(w http.ResponseWriter, r *http.Request) error {
	p := paramsOf(r)
	typed := p.text("host")
	err := p.check()
	var host stargazer.Host
	if err == nil && typed != "" {
		host, err = s.typedHost(typed)
	}
	return s.showOperators(w, r, operatorsPage{Notice: noticeOf(err)}, host)
}

// lookUp takes what was typed in a body, so that a handle is in no address that
// a proxy logs or a browser remembers.
func (s *Site) lookUp(w http.ResponseWriter, r *http.Request) error {
	host, err := s.postedHost(w, r)
	if err != nil {
		return s.showOperators(w, r, operatorsPage{Notice: noticeOf(err)}, "")
	}
	seeOther(w, rootOf(r)+"operators?host="+string(host))
	return nil
}

// noticeOf words the fault in a form, if there is one.
func noticeOf(fault error) notice {
	if refused, ok := errors.AsType[*refusal](fault); ok {
		return notice{refused.Status, refused.Message}
	}
	return notice{}
}

func (s *Site) showOperators(w http.ResponseWriter, r *http.Request, page operatorsPage, host stargazer.Host) (err error) {
	if page.Standing.Host = host; host != "" && s.shows.Census {
		if page.Standing, err = s.standingOf(r.Context(), host); err != nil {
			return err
		}
	}
	page.frame, page.Promises = s.frame(r, "For operators"), s.promises()
	page.Section, page.Label, page.Text = "operators", stargazer.OptOutLabel, stargazer.OptOutValue
	page.Robots.NodeInfoPath = cmp.Or(page.Robots.NodeInfoPath, usualNodeInfoPath)
	return s.views.render(w, cmp.Or(page.Notice.Status, http.StatusOK), "operators", page)
}
