package web

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// visitBar returns why no visit may be requested for a server, or nothing.
func (s *side) visitBar(server stargazer.Server) string {
	switch {
	case s.config.PublicURL == "":
		return "this observatory makes no visits, so none can be requested. Ask its admin if you expected one"
	case !s.config.Crawl && !server.Listed():
		return "the crawler is off, so a visit can be requested only for a server that is listed. Check the name in the list of servers"
	}
	return ""
}

// maxUnknownRequests is how many names under one domain may be requested at once
// without being known as servers. More follow as fast as the crawler may try
// them, or made-up names would fill the queue of requests for years.
const maxUnknownRequests = 20

func (s *side) requestVisit(r *http.Request, host stargazer.Host) (formAnswer, error) {
	if err := s.admit(r, visitLimit); err != nil {
		return formAnswer{}, err
	}
	ctx, schedule := r.Context(), s.config.Store.Schedule()
	report, err := s.hostReport(ctx, host)
	if err != nil {
		return formAnswer{}, err
	}
	if report.VisitBar != "" {
		return formAnswer{}, forbidden(report.VisitBar)
	}
	if report.Removed {
		return formAnswer{}, forbidden("the server " + string(host) + " was removed on request and is never visited. Ask our admin if you want that undone")
	}
	if report.Status == "" && !report.Requested {
		unknown := allowance{"unknown " + host.Domain(), rate{maxUnknownRequests, schedule.Revisit / stargazer.MissesPerDomain}}
		if err := s.allow("too many names under this domain are waiting for a visit", unknown); err != nil {
			return formAnswer{}, err
		}
	}
	if err := s.config.Store.RequestVisit(ctx, host); errors.Is(err, store.ErrTooManyRequests) {
		return formAnswer{}, tooMany(err.Error(), time.Hour)
	} else if err != nil {
		return formAnswer{}, err
	}
	wait := "We will visit it soon"
	switch {
	case !report.Earliest.IsZero():
		wait = "It will not start before " + report.Earliest.UTC().Format(time.RFC3339)
	case report.Status == stargazer.OptedOut:
		wait = "We will read robots.txt again, at least " + exactly(schedule.Revisit) + " after any earlier visit and after any Retry-After that it sent"
	}
	return formAnswer{http.StatusAccepted, fmt.Sprintf("A visit to %s is requested. %s.", host, wait)}, nil
}

// refuseVisit answers where no server is named: granting a visit would reveal
// that the host is a partner of our own server.
func refuseVisit(*http.Request, stargazer.Host) (formAnswer, error) {
	return formAnswer{}, forbidden("the crawler is off, so no visit can be requested. Ask our admin if you expected one")
}
