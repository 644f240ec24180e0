package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/web/internal/request"
)

// formAnswer is the answer to a form.
type formAnswer struct {
	Status  int
	Message string // in whole sentences
}

// Refused reports whether nothing was done.
func (a formAnswer) Refused() bool { return a.Status >= http.StatusBadRequest }

// answerTo returns the answer to a refusal of one of a form's fields. It is empty for any other error.
func answerTo(err error, fields ...string) formAnswer {
	if refused, ok := errors.AsType[*request.Refusal](err); ok && slices.Contains(fields, refused.Parameter) {
		return formAnswer{refused.Status, refused.Sentences()}
	}
	return formAnswer{}
}

// hostForm serves a form that names a host. A browser gets the operators' page
// with the answer on it, and any other client one line of text.
func (s *side) hostForm(act func(*http.Request, stargazer.Host) (formAnswer, error)) http.HandlerFunc {
	return s.page(func(w http.ResponseWriter, r *http.Request) error {
		var answer formAnswer
		host, err := s.postedHost(w, r)
		if err == nil {
			answer, err = act(r, host)
		}
		if err != nil {
			answer = s.answerOf(w, r, err)
		}
		if strings.Contains(r.Header.Get("Accept"), "text/html") {
			return s.showOperators(w, r, operatorsPage{Answer: answer, Typed: request.ServerPart(r.Form.Get("host"))}, host)
		}
		request.Send(w, answer.Status, "text/plain; charset=utf-8", []byte(answer.Message+"\n"))
		return nil
	})
}

func (s *side) answerOf(w http.ResponseWriter, r *http.Request, err error) formAnswer {
	refused := request.RefusalFor(s.config.Log, w, r, err)
	return formAnswer{refused.Status, refused.Sentences()}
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

// admit counts a request against the limits of its form, or refuses it.
func (s *side) admit(r *http.Request, limit formLimit) error {
	client := clientOf(r, s.config.TrustedProxies)
	return s.allow("this form has been sent too often",
		allowance{limit.name + " client " + networkOf(client, 64), limit.client},
		allowance{limit.name + " site " + networkOf(client, 48), rate{limit.client.burst * clientsPerSite, limit.client.interval / clientsPerSite}},
		allowance{limit.name, limit.all})
}

func (s *side) allow(problem string, allowances ...allowance) error {
	if wait := s.limiter.take(s.config.Store.Clock().Steady(), allowances...); wait > 0 {
		return tooMany(problem, wait)
	}
	return nil
}

func tooMany(problem string, wait time.Duration) error {
	return &request.Refusal{Status: http.StatusTooManyRequests, Message: problem + ". Try again in " + roughly(wait), RetryAfter: wait}
}

func forbidden(reason string) error {
	return &request.Refusal{Status: http.StatusForbidden, Message: reason}
}

const (
	maxHostForm = 8 << 10
	formTimeout = 30 * time.Second
)

// readForm fills r.Form from a body of at most limit bytes.
func readForm(w http.ResponseWriter, r *http.Request, limit int64) error {
	// Under our Referrer-Policy, browsers send our own forms with this origin. Over
	// plain HTTP they send no Sec-Fetch-Site either, so the check would refuse them.
	if r.Header.Get("Origin") == "null" {
		r.Header.Del("Origin")
	}
	// Another site could otherwise spend the allowances of all its readers.
	if http.NewCrossOriginProtection().Check(r) != nil {
		return forbidden("this form cannot be sent from another site. Send it from this page instead")
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(formTimeout)) // only a real connection has one
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(limit)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return &request.Refusal{Status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("what you sent is larger than %s. Shorten it and send it again", humanize.IBytes(uint64(limit)))}
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return request.BadParameter("form", "could not be read; send it URL-encoded", "We could not read the form. Send it again, URL-encoded.")
	}
	return nil
}

func (s *side) postedHost(w http.ResponseWriter, r *http.Request) (stargazer.Host, error) {
	if err := readForm(w, r, maxHostForm); err != nil {
		return "", err
	}
	if len(r.Form["host"]) != 1 {
		return "", request.BadParameter("host", "must be given once, as in host=social.example", "Give exactly one host name, as in host=social.example.")
	}
	return request.TypedHost(s.config.Names, r.Form.Get("host"))
}
