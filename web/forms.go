package web

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"example.org/stargazer/stargazer"
)

// forms is what the operators' forms remember. Both sides of the site share it.
type forms struct {
	limiter  *limiter
	removing sync.Mutex // one removal is weighed and made at a time

	removalTime time.Duration
}

func newForms() *forms {
	return &forms{limiter: newLimiter(), removalTime: discreetRemovalTime}
}

// formLimit is how often a form may be sent. Each has allowances of its own.
type formLimit struct {
	name        string
	client, all rate
}

var (
	visitLimit   = formLimit{"visit", rate{10, 6 * time.Minute}, rate{120, 30 * time.Second}}
	removalLimit = formLimit{"removal", rate{10, time.Minute}, rate{300, 2 * time.Second}}
	robotsLimit  = formLimit{"robots", rate{20, 10 * time.Second}, rate{120, time.Second}}
)

// clientsPerSite is how many clients' allowances one IPv6 /48 gets. A single
// subscriber may hold all of its 65,536 networks.
const clientsPerSite = 3

func (s *Site) admit(r *http.Request, limit formLimit) error {
	client := clientOf(r, s.config.TrustedProxies)
	return s.allow(r, "too many requests of this kind",
		claim{limit.name + " client " + networkOf(client, 64), limit.client},
		claim{limit.name + " site " + networkOf(client, 48), rate{limit.client.burst * clientsPerSite, limit.client.interval / clientsPerSite}},
		claim{limit.name, limit.all})
}

func (s *Site) allow(r *http.Request, problem string, claims ...claim) error {
	now, err := s.config.Store.Now(r.Context())
	if err != nil {
		return err
	}
	if wait := s.forms.limiter.take(now, claims...); wait > 0 {
		return tooMany(problem, wait)
	}
	return nil
}

func tooMany(problem string, wait time.Duration) error {
	return &refusal{Status: http.StatusTooManyRequests, Message: problem + "; try again in " + roughly(wait), retryAfter: wait}
}

func forbidden(reason string) error { return &refusal{Status: http.StatusForbidden, Message: reason} }

const (
	maxHostForm = 8 << 10
	formTimeout = 30 * time.Second
)

// readForm fills r.Form from a body of at most limit bytes.
func readForm(w http.ResponseWriter, r *http.Request, limit int64) error {
	// Another site could otherwise spend the allowances of all its readers.
	if r.Header.Get("Sec-Fetch-Site") == "cross-site" {
		return forbidden("this form cannot be sent from another site")
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(formTimeout)) // only a real connection has one
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(limit)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return &refusal{Status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("the form is larger than %s", humanize.IBytes(uint64(limit)))}
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return badParameter("form", "could not be read; send it URL-encoded")
	}
	return nil
}

func (s *Site) postedHost(w http.ResponseWriter, r *http.Request) (stargazer.Host, error) {
	if err := readForm(w, r, maxHostForm); err != nil {
		return "", err
	}
	if len(r.Form["host"]) != 1 {
		return "", badParameter("host", "must be given once, as in host=social.example")
	}
	return s.typedHost(r.Form.Get("host"))
}
