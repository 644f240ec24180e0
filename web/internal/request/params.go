package request

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/store"
)

// MaxParameter is in characters. A host name has up to 253.
const MaxParameter = 300

// Params reads a request's parameters. Its methods return no errors: read all
// that the route takes, and then call Check.
type Params struct {
	Fault   error // the first, among the parameters that were read
	request *http.Request
	unread  url.Values
	known   []string
}

// ParamsOf starts to read a request.
func ParamsOf(r *http.Request) *Params {
	values, err := url.ParseQuery(r.URL.RawQuery)
	p := &Params{request: r, unread: values}
	if err != nil {
		p.refuse("query", "is not URL-encoded")
	}
	return p
}

func (p *Params) refuse(name, problem string) {
	if p.Fault == nil {
		p.Fault = BadParameter(name, problem)
	}
}

// Check returns the first fault. A parameter that was not read is one too: a
// misspelt filter or date would otherwise give a plausible, wrong answer.
func (p *Params) Check() error {
	if len(p.unread) > 0 {
		name := fmt.Sprintf("%.40s", slices.Min(slices.Collect(maps.Keys(p.unread))))
		p.refuse(name, "is no parameter here; there are "+strings.Join(p.known, ", "))
	}
	return p.Fault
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
	value, times := strings.TrimSpace(p.unread.Get(name)), len(p.unread[name])
	p.unread.Del(name)
	p.known = append(p.known, name)
	switch {
	case times > 1:
		p.refuse(name, "is given more than once")
	case !utf8.ValidString(value):
		p.refuse(name, "is not UTF-8")
	case utf8.RuneCountInString(value) > MaxParameter:
		p.refuse(name, fmt.Sprintf("is longer than %d characters", MaxParameter))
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
		p.refuse(name, fmt.Sprintf("must be a whole number from 1 to %d", most))
	}
	return n
}

// At returns the time asked for, or zero for the present.
func (p *Params) At() time.Time {
	text := p.Text("at")
	if text == "" {
		return time.Time{}
	}
	at, err := census.ParseAt(text)
	if err != nil {
		p.refuse("at", err.Error())
	}
	return at
}

// FirstDay is the earliest day that can be asked for.
const FirstDay stargazer.Day = "1970-01-01"

// Day returns the day asked for, or none.
func (p *Params) Day() stargazer.Day {
	day := stargazer.Day(p.Text("day"))
	if _, err := time.Parse(time.DateOnly, string(day)); day != "" && (err != nil || day < FirstDay) {
		p.refuse("day", "must be a date like "+time.DateOnly+", from 1970 on")
	}
	return day
}

// Filter returns the search and the filters of a list of servers.
func (p *Params) Filter(names stargazer.Names) census.Filter {
	f := census.Filter{Search: p.search(names), Software: strings.ToLower(p.Text("software")), Country: p.country(), Language: p.language()}
	f.Named, _ = names.Parse(f.Search) // most searches are not names
	f.Version, f.Protocol = p.version(), strings.ToLower(p.Text("protocol"))
	f.Registration = stargazer.Registration(p.OneOf("registration",
		string(stargazer.OpenRegistration), string(stargazer.ApprovalRegistration), string(stargazer.ClosedRegistration)))
	if open := p.OneOf("open_registrations", "true", "false"); open != "" {
		f.OpenRegistrations = stargazer.FlagOf(open == "true")
	}
	f.Status = stargazer.Status(p.OneOf("status", string(stargazer.Up), string(stargazer.Down), string(stargazer.Gone)))
	return f
}

// personal matches a word that may name a person: a handle, an address or a URL.
var personal = regexp.MustCompile(`@.|://|\.\pL[\pL\pN-]+(:\d+)?[/?#]`)

// search cuts each handle or URL in the search down to its host.
func (p *Params) search(names stargazer.Names) string {
	words := strings.Fields(strings.ReplaceAll(p.Text("q"), "＠", "@"))
	for i, word := range words {
		if personal.MatchString(word) {
			host, err := names.ParseTyped(word)
			if err != nil {
				p.refuse("q", "holds a handle or URL with no server’s name in it; only servers can be found here")
			}
			words[i] = string(host)
		}
	}
	return strings.Join(words, " ")
}

func (p *Params) country() string {
	code := p.Text("country")
	if code != "" && (len(code) != 2 || strings.Trim(strings.ToUpper(code), "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "") {
		p.refuse("country", "must be a two-letter code such as DE")
	}
	return strings.ToUpper(code)
}

var releaseOrBranch = regexp.MustCompile(`^\d+(\.\d+)*(-[a-z]+(\.\d+)?)?$`)

func (p *Params) version() string {
	text := strings.ToLower(p.Text("version"))
	version := strings.TrimPrefix(text, "v")
	if text != "" && !releaseOrBranch.MatchString(version) {
		p.refuse("version", "must be a release such as 4.4.3 or 4.5.0-rc.1, or a branch such as 4.4, without build tags")
	}
	return version
}

var languageTag = regexp.MustCompile(`^[a-z]{2,3}(-[a-z0-9]{2,8})*$`)

func (p *Params) language() string {
	tag := strings.ToLower(p.Text("language"))
	if tag != "" && !languageTag.MatchString(tag) {
		p.refuse("language", "must be a language tag such as de or pt-BR")
	}
	return tag
}

// OneOf returns one of the choices, or nothing.
func (p *Params) OneOf(name string, choices ...string) string {
	choice := strings.ToLower(p.Text(name))
	if choice != "" && !slices.Contains(choices, choice) {
		p.refuse(name, "must be one of "+strings.Join(choices, ", "))
	}
	return choice
}

// Cursor returns the host after which a list goes on. Unlike an offset, it
// skips and repeats nothing when servers come and go between two requests.
func (p *Params) Cursor(names stargazer.Names) stargazer.Host {
	text := p.Text("cursor")
	if text == "" {
		return ""
	}
	host, err := names.Parse(text)
	if err != nil {
		p.refuse("cursor", `must be the "next" of an earlier answer`)
	}
	return host
}

// PathText returns a part of the route's path, such as {name}.
func (p *Params) PathText(name string) string {
	text := chi.URLParam(p.request, name)
	if p.request.URL.RawPath != "" { // Only then does the router leave it escaped.
		text, _ = url.PathUnescape(text) // The server has refused any path on which this fails.
	}
	return text
}

// PathHost returns the route's {host}.
func (p *Params) PathHost(names stargazer.Names) stargazer.Host {
	text, _ := url.PathUnescape(chi.URLParam(p.request, "host")) // empty on an error, which is no name either
	host, err := TypedHost(names, text)
	if err != nil {
		p.Fault = err
	}
	return host
}

// TypedHost returns the host in a name, URL or handle that someone typed.
func TypedHost(names stargazer.Names, text string) (stargazer.Host, error) {
	host, err := names.ParseTyped(text)
	if err != nil {
		return "", BadParameter("host", err.Error())
	}
	return host, nil
}
