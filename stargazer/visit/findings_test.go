package visit

import (
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestRegistrationIsNeverGuessed(t *testing.T) {
	api := func(registrations string) routes {
		return routes{v2: body(`{"domain":"a.test","title":"t","registrations":` + registrations + `}`)}
	}
	for name, c := range map[string]struct {
		site routes
		want stargazer.Registration
	}{
		"open":     {api(`{"enabled":true,"approval_required":false}`), "open"},
		"approval": {api(`{"enabled":true,"approval_required":true}`), "approval"},
		"Pixelfed's application": {routes{linked: body(`{"software":{"name":"pixelfed"},"openRegistrations":false}`),
			v2: api(`{"enabled":false,"approval_required":true}`)[v2]}, "approval"},
		"approval unsaid":               {api(`{"enabled":true}`), ""},
		"the documents differ":          {api(`{"enabled":false,"approval_required":false}`), ""},
		"NodeInfo's open alone":         {routes{v2: status(404), v1: status(404)}, ""},
		"NodeInfo's closed alone":       {routes{linked: body(`{"openRegistrations":false}`), v2: status(404), v1: status(404)}, "closed"},
		"closed, with approval left on": {routes{wellKnown: status(404), v2: status(404), v1: body(`{"title":"t","registrations":false,"approval_required":true}`)}, "closed"},
	} {
		expect.Equal(t, name, newWorld(t, c.site).visit().Description.Registration, c.want)
	}
}

func TestAFailedVisitGivesItsCode(t *testing.T) {
	for name, c := range map[string]struct {
		site routes
		want stargazer.DownReason
	}{
		"502 for everything":   {routes{robotsPath: status(502)}, "server_error"},
		"503 with Retry-After": {routes{robotsPath: with("Retry-After", "60", status(503))}, "server_error"},
		"429":                  {routes{linked: status(429)}, "rate_limited"},
		"hanging up":           {routes{linked: hangUp}, "bad_answer"},
		"robots.txt refused":   {routes{robotsPath: status(403)}, "robots_txt"},
		"a web site":           {routes{wellKnown: status(404), v2: status(404), v1: status(404)}, "no_description"},
		"a redirect":           {routes{robotsPath: redirect("https://b.test/robots.txt")}, "elsewhere"},
		"410":                  {routes{robotsPath: status(410)}, "gone"},
	} {
		w := newWorld(t, c.site)
		expect.Equal(t, name, stargazer.Server{Status: stargazer.Down}.AfterFailure(w.visit(), w.clock.Now()).DownReason, c.want)
	}
	w := newWorld(t, routes{})
	w.config.RootCAs = newWorld(t, routes{}).RootCAs()
	expect.Equal(t, "a certificate from a stranger", w.visit().Fault, stargazer.DownCertificate)
	for why, code := range faults {
		expect.Equal(t, "words for "+string(why), code.Words() != "", true)
	}
}

func TestOnlyAPassingFailureLeavesADocumentUnread(t *testing.T) {
	for name, c := range map[string]struct {
		site routes
		want stargazer.Unread
	}{
		"API 503":                   {routes{v2: status(503), v1: status(404)}, stargazer.Unread{Instance: true}},
		"v1 stands in":              {routes{v2: status(503)}, stargazer.Unread{}},
		"429 ends the visit":        {routes{v2: status(429)}, stargazer.Unread{Instance: true, Peers: true}},
		"429, and peers are barred": {routes{robotsPath: body("User-agent: *\nDisallow: " + peers), v2: status(429)}, stargazer.Unread{Instance: true}},
		"peers cut off":             {routes{peers: cutOff(`["b.test",`)}, stargazer.Unread{Peers: true}},
		"both withdrawn":            {routes{v2: status(401), v1: status(401), peers: status(404)}, stargazer.Unread{}},
	} {
		expect.Equal(t, name, newWorld(t, c.site).visit().Unread, c.want)
	}
}

func TestAFailingInstanceAPIDoesNotEndAnOptOut(t *testing.T) {
	w := newWorld(t, routes{v2: status(503)})
	w.plan.Wishes.OptedOut = true
	w.expect(stargazer.Failed, wholeVisit[:4]...)
}
