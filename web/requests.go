package web

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// notice is the answer to a form.
type notice struct {
	Status  int
	Message string
}

func (n notice) Refused() bool { return n.Status >= http.StatusBadRequest }

// request serves a form that names a host. A browser gets the operators' page
// with the answer on it, and any other client one line of text.
func (s *Site) request(act func(*http.Request, stargazer.Host) (notice, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		host, unread := s.postedHost(w, r)
		tell := func(n notice) error {
			if strings.Contains(r.Header.Get("Accept"), "text/html") {
				return s.showOperators(w, r, operatorsPage{Notice: n}, host)
			}
			send(w, n.Status, "text/plain; charset=utf-8", []byte(n.Message+"\n"))
			return nil
		}
		s.serve(func(_ http.ResponseWriter, r *http.Request) error {
			if unread != nil {
				return unread
			}
			done, err := act(r, host)
			if err != nil {
				return err
			}
			return tell(done)
		}, func(_ http.ResponseWriter, _ *http.Request, refused *refusal) error {
			return tell(notice{refused.Status, refused.Message})
		})(w, r)
	}
}

// visitBar returns why no visit may be requested for a server, or nothing.
func (s *Site) visitBar(server serverView) string {
	switch {
	case s.config.PublicURL == "":
		return "this observatory makes no visits, so none can be requested"
	case !s.config.Crawl && !server.Listed():
		return "the crawler is off, so a visit can be requested only for a server that is listed"
	}
	return ""
}

// strangersWaiting is how many names under one domain may be requested at once
// without being known as servers. More follow as fast as the crawler may try
// them, or made-up names would fill the lane for years.
const strangersWaiting = 20

func (s *Site) requestVisit(r *http.Request, host stargazer.Host) (notice, error) {
	if err := s.admit(r, visitLimit); err != nil {
		return notice{}, err
	}
	ctx, schedule := r.Context(), s.config.Store.Schedule()
	standing, err := s.standingOf(ctx, host)
	if err != nil {
		return notice{}, err
	}
	if standing.VisitBar != "" {
		return notice{}, forbidden(standing.VisitBar)
	}
	if standing.Removed {
		return notice{}, forbidden(string(host) + " was removed on request and is never visited; only our admin can undo that")
	}
	if standing.Status == "" && !standing.Requested {
		strangers := claim{"strangers " + host.Domain(), rate{strangersWaiting, schedule.Revisit / stargazer.MissesPerDomain}}
		if err := s.allow(r, "too many names under this domain are waiting for a visit", strangers); err != nil {
			return notice{}, err
		}
	}
	if err := s.config.Store.RequestVisit(ctx, host); errors.Is(err, store.ErrTooManyRequests) {
		return notice{}, tooMany(err.Error(), time.Hour)
	} else if err != nil {
		return notice{}, err
	}
	turn := "it waits only for its turn"
	switch {
	case !standing.Earliest.IsZero():
		turn = "it will not start before " + standing.Earliest.UTC().Format(time.RFC3339)
	case standing.Status == stargazer.OptedOut:
		turn = "we will read robots.txt again, at least " + exactly(schedule.Revisit) + " after any earlier visit and after any Retry-After that it sent"
	case standing.Status == "":
		turn += fmt.Sprintf(", unless other names under %s first use up the domain's allowance of failed visits", host.Domain())
	}
	return notice{http.StatusAccepted, fmt.Sprintf("a visit to %s is requested; %s", host, turn)}, nil
}

// refuseVisit answers where no server is named: to grant a visit would tell a
// partner from a stranger.
func refuseVisit(*http.Request, stargazer.Host) (notice, error) {
	return notice{}, forbidden("the crawler is off, so no visit can be requested")
}
