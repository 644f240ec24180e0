package web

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
)

const maxParameter = 300 // characters; a host name has up to 253

// params reads a query string. It keeps the first fault for check.
type params struct {
	unread url.Values
	known  []string
	fault  error
}

func paramsOf(r *http.Request) *params {
	values, err := url.ParseQuery(r.URL.RawQuery)
	p := &params{unread: values}
	if err != nil {
		p.refuse("query", "is not URL-encoded")
	}
	return p
}

func (p *params) refuse(name, problem string) {
	if p.fault == nil {
		p.fault = badParameter(name, problem)
	}
}

// check returns the first fault. A parameter that nobody asked for is one: a
// misspelt filter or date would otherwise give a plausible, wrong answer.
func (p *params) check() error {
	if len(p.unread) > 0 {
		name := fmt.Sprintf("%.40s", slices.Min(slices.Collect(maps.Keys(p.unread))))
		p.refuse(name, "is no parameter here; there are "+strings.Join(p.known, ", "))
	}
	return p.fault
}

// text returns a parameter. An empty one counts as absent, as forms send them.
func (p *params) text(name string) string {
	value, times := strings.TrimSpace(p.unread.Get(name)), len(p.unread[name])
	p.unread.Del(name)
	p.known = append(p.known, name)
	switch {
	case times > 1:
		p.refuse(name, "is given more than once")
	case !utf8.ValidString(value):
		p.refuse(name, "is not UTF-8")
	case utf8.RuneCountInString(value) > maxParameter:
		p.refuse(name, fmt.Sprintf("is longer than %d characters", maxParameter))
	default:
		return value
	}
	return ""
}

func (p *params) number(name string, usual, most int) int {
	text := p.text(name)
	if text == "" {
		return usual
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		p.refuse(name, fmt.Sprintf("must be a whole number from 1 to %d", most))
	}
	return n
}

// at returns the time asked for, or zero for the present.
func (p *params) at() time.Time {
	text := p.text("at")
	if text == "" {
		return time.Time{}
	}
	at, err := ParseAt(text)
	if err != nil {
		p.refuse("at", err.Error())
	}
	return at
}

// ParseAt reads a time, or a date as the last moment of that day in UTC.
func ParseAt(text string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, text)
	if day, dayErr := time.Parse(time.DateOnly, text); dayErr == nil {
		at, err = day.AddDate(0, 0, 1).Add(-time.Millisecond), nil
	}
	// The zero time would stand for the present.
	if err != nil || at.Unix() < 0 {
		return time.Time{}, fmt.Errorf("must be a date like %s or a time like %[1]sT15:04:05Z, from 1970 on", time.DateOnly)
	}
	return at.UTC().Truncate(time.Millisecond), nil
}

const firstDay stargazer.Day = "1970-01-01"

// day returns the day asked for, or none.
func (p *params) day() stargazer.Day {
	day := stargazer.Day(p.text("day"))
	if _, err := time.Parse(time.DateOnly, string(day)); day != "" && (err != nil || day < firstDay) {
		p.refuse("day", "must be a date like "+time.DateOnly+", from 1970 on")
	}
	return day
}

func (p *params) country() string {
	code := p.text("country")
	if code != "" && (len(code) != 2 || strings.Trim(strings.ToUpper(code), "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "") {
		p.refuse("country", "must be a two-letter code such as DE")
	}
	return strings.ToUpper(code)
}

var languageTag = regexp.MustCompile(`^[a-z]{2,3}(-[a-z0-9]{2,8})*$`)

func (p *params) language() string {
	tag := strings.ToLower(p.text("language"))
	if tag != "" && !languageTag.MatchString(tag) {
		p.refuse("language", "must be a language tag such as de or pt-BR")
	}
	return tag
}

// oneOf returns one of the choices, or nothing.
func (p *params) oneOf(name string, choices ...string) string {
	choice := strings.ToLower(p.text(name))
	if choice != "" && !slices.Contains(choices, choice) {
		p.refuse(name, "must be one of "+strings.Join(choices, ", "))
	}
	return choice
}

func (p *params) flag(name string) stargazer.Flag {
	choice := p.oneOf(name, "true", "false")
	return stargazer.Flag{Known: choice != "", Yes: choice == "true"}
}

// cursor returns the host after which a list goes on. Unlike an offset, it
// skips and repeats nothing when servers come and go between two requests.
func (p *params) cursor(names stargazer.Names) stargazer.Host {
	text := p.text("cursor")
	if text == "" {
		return ""
	}
	host, err := names.Parse(text)
	if err != nil {
		p.refuse("cursor", `must be the "next" of an earlier answer`)
	}
	return host
}

// hostInPath returns the route's {host}.
func (s *Site) hostInPath(r *http.Request) (stargazer.Host, error) {
	text, err := url.PathUnescape(chi.URLParam(r, "host"))
	if err != nil {
		return "", badParameter("host", stargazer.ErrNotAName.Error())
	}
	return s.typedHost(text)
}

// typedHost keeps the host of a name, URL or handle.
func (s *Site) typedHost(text string) (stargazer.Host, error) {
	host, err := s.config.Names.ParseTyped(text)
	if err != nil {
		return "", badParameter("host", err.Error())
	}
	return host, nil
}
