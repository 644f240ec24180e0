package request

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store"
)

// MaxParameter is in characters. A host name has up to 253.
const MaxParameter = 300

// Params reads a request's parameters. Its methods return no errors: read all
// that the route takes, and then call Check.
type Params struct {
	fault   *Refusal // the first, among the parameters that were read
	request *http.Request
	unread  url.Values
	known   []string
	typed   url.Values // the parameters that were read, as a page may repeat them
}

// ParamsOf starts to read a request.
func ParamsOf(r *http.Request) *Params {
	values, err := url.ParseQuery(r.URL.RawQuery)
	p := &Params{request: r, unread: values, typed: url.Values{}}
	if err != nil {
		p.refuse("query", "is not URL-encoded", "This address is damaged after its question mark. Copy it again, or remove that part.")
	}
	return p
}

func (p *Params) refuse(name, problem, advice string) {
	if p.fault == nil {
		p.fault = BadParameter(name, problem, advice)
	}
}

// require refuses a parameter that is not what it must be.
func (p *Params) require(name, what string) {
	p.refuse(name, "must be "+what, fmt.Sprintf("The %s must be %s. Correct it, or leave it empty.", labelOf(name), what))
}

var labels = map[string]string{
	"q": "search", "at": "date", "from": "first date", "day": "date", "page": "page number", "sort": "order", "name": "software’s name",
	"open_registrations": "filter for open registrations", "registration": "kind of sign-up", "behind": "filter for releases that are behind",
}

func labelOf(name string) string { return cmp.Or(labels[name], name) }

// Check returns the first fault. It also takes the parameters that a page ignores
// out of the request, so that the page's links do not carry them on.
func (p *Params) Check() error {
	p.refuseUnknown()
	if p.fault == nil {
		if len(p.unread) > 0 {
			p.request.URL.RawQuery = p.typed.Encode()
		}
		return nil
	}
	if name := p.fault.Parameter; slices.Contains(p.known, name) {
		p.fault.Field, p.fault.Typed, p.fault.Others = "The "+labelOf(name), p.typed.Get(name), p.Kept(name)
	}
	return p.fault
}

// Kept returns the parameters that were read, except those named, for links and
// forms to carry on. Handles and URLs in them are cut down to the server's name.
func (p *Params) Kept(except ...string) url.Values {
	kept := maps.Clone(p.typed)
	for _, name := range except {
		kept.Del(name)
	}
	return kept
}

// CheckNow is Check, and also returns the present time by the store's clock.
func (p *Params) CheckNow(db *store.Store) (time.Time, error) {
	if err := p.Check(); err != nil {
		return time.Time{}, err
	}
	return db.Now(p.request.Context())
}

// Text returns a parameter. An empty one counts as absent, as forms send them.
func (p *Params) Text(name string) string {
	value, times := strings.TrimSpace(visible(p.unread.Get(name))), len(p.unread[name])
	p.unread.Del(name)
	p.known = append(p.known, name)
	if shown := WithoutPeople(value); shown != "" {
		p.typed.Set(name, fmt.Sprintf("%.*s", MaxParameter, shown))
	}
	switch label := labelOf(name); {
	case times > 1:
		p.refuse(name, "is given more than once", "The address gives the "+label+" more than once. Give it only once.")
	case !utf8.ValidString(value):
		p.refuse(name, "is not UTF-8", "The "+label+" has characters that we cannot read. Type it again.")
	case utf8.RuneCountInString(value) > MaxParameter:
		tooLong := fmt.Sprintf("is longer than %d characters", MaxParameter)
		p.refuse(name, tooLong, "The "+label+" "+tooLong+". Shorten it.")
	case name != "q" && name != "host" && personal.MatchString(value):
		p.refuse(name, "must not hold a handle or URL", "The "+label+" cannot be a handle or a link. Put that in the search box instead.")
	default:
		return value
	}
	return ""
}

// Number returns a number from 1 to most, or the usual one if it is absent.
func (p *Params) Number(name string, usual, most int) int {
	text := p.Text(name)
	if text == "" {
		return usual
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		p.require(name, fmt.Sprintf("a whole number from 1 to %d", most))
	}
	return n
}

// At returns the time asked for, or zero for the present.
func (p *Params) At() time.Time { return p.time("at") }

func (p *Params) time(name string) time.Time {
	text := p.Text(name)
	if text == "" {
		return time.Time{}
	}
	at, err := census.ParseAt(text)
	if err != nil {
		p.refuse(name, err.Error(), notADate)
	}
	return at
}

// Times is the period that a request asks for.
type Times struct {
	stats.Period
	Past time.Time // its end, or zero if that is the present
	Now  time.Time
}

// CheckPeriod is Check for a route that takes "from" and "at". Without "at" the period ends
// now, and without "from" it has that many days, or with 0 no start.
func (p *Params) CheckPeriod(db *store.Store, usualDays int) (t Times, err error) {
	t.From, t.Past = p.time("from"), p.At()
	if t.Now, err = db.Now(p.request.Context()); err != nil {
		return t, err
	}
	t.Past = stargazer.PastOrPresent(t.Past, t.Now)
	switch t.At = cmp.Or(t.Past, t.Now); {
	case t.From.IsZero() && usualDays > 0:
		t.Period = stats.DaysBefore(t.At, usualDays)
	case t.Past.IsZero() && t.From.Equal(stargazer.DayOf(t.Now).End()):
		t.From = stargazer.DayOf(t.Now).Plus(-1).End() // Today's end is yet to come, so its start must be meant.
	case t.From.After(t.At):
		p.refuse("from", "must not be later than at, or than now", "The first date lies after the second, or in the future. Choose an earlier one.")
	}
	return t, p.Check()
}

const notADate = "That is not a date that we can show. Type the year, month and day, such as 2027-01-31, from 1970 on."

// FirstDay is the earliest day that can be asked for.
const FirstDay stargazer.Day = "1970-01-01"

// Day returns the day asked for, or none.
func (p *Params) Day() stargazer.Day {
	day := stargazer.Day(p.Text("day"))
	if _, err := time.Parse(time.DateOnly, string(day)); day != "" && (err != nil || day < FirstDay) {
		p.refuse("day", "must be a date like "+time.DateOnly+", from 1970 on", notADate)
	}
	return day
}

// flag reads true or false, and is unknown if the parameter is not given.
func (p *Params) flag(name string) stargazer.Flag {
	choice := p.OneOf(name, "true", "false")
	return stargazer.Flag{Yes: choice == "true", Known: choice != ""}
}

// OneOf returns one of the choices, or nothing.
func (p *Params) OneOf(name string, choices ...string) string {
	choice := strings.ToLower(p.Text(name))
	if choice != "" && !slices.Contains(choices, choice) {
		p.require(name, "one of "+strings.Join(choices, ", "))
	}
	return choice
}

// PathText returns a part of the route's path, such as {name}.
func (p *Params) PathText(name string) string {
	text := chi.URLParam(p.request, name)
	if p.request.URL.RawPath != "" { // Only then does the router leave it escaped.
		text, _ = url.PathUnescape(text) // The server has refused any path on which this fails.
	}
	return text
}

// Host returns the parameter "host", which must be given.
func (p *Params) Host(names stargazer.Names) stargazer.Host { return p.hostIn(p.Text("host"), names) }

// PathHost returns the route's {host}.
func (p *Params) PathHost(names stargazer.Names) stargazer.Host {
	text, _ := url.PathUnescape(chi.URLParam(p.request, "host")) // empty on an error, which is no name either
	return p.hostIn(text, names)
}

func (p *Params) hostIn(text string, names stargazer.Names) stargazer.Host {
	host, err := TypedHost(names, text)
	if refused, ok := errors.AsType[*Refusal](err); ok {
		p.fault = refused
	}
	return host
}
