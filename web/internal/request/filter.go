package request

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
)

// AnyOpenRegistration asks for every server that takes new accounts, with approval or without.
const AnyOpenRegistration = "open_or_approval"

// Filter returns the search and the filters of a list of servers.
func (p *Params) Filter(names stargazer.Names) census.Filter {
	search, named := p.search(names)
	f := census.Filter{Search: search, Named: named, Software: p.Software("software"), Country: p.country(), Network: p.network(), Language: p.language()}
	f.Version, f.Protocol = p.version(), strings.ToLower(p.Text("protocol"))
	f.Registration = stargazer.Registration(p.OneOf("registration",
		string(stargazer.OpenRegistration), string(stargazer.ApprovalRegistration), AnyOpenRegistration, string(stargazer.ClosedRegistration)))
	f.OpenRegistrations, f.Counted, f.Behind = p.flag("open_registrations"), p.flag("counted"), p.flag("behind")
	if f.Registration == AnyOpenRegistration {
		f.Registration, f.TakesAccounts = "", true
	}
	f.Status = stargazer.Status(p.OneOf("status", string(stargazer.Up), string(stargazer.Down), string(stargazer.Gone)))
	return f
}

// search cuts each handle or URL in the search down to its host. It also returns
// the name that the search asks for, if it does.
func (p *Params) search(names stargazer.Names) (search string, named stargazer.Host) {
	words := strings.Fields(p.Text("q"))
	for i, word := range words {
		if !personal.MatchString(word) {
			continue
		}
		switch host, err := TypedHost(names, word); {
		case err == nil:
			words[i], named = string(host), host
		case !strings.ContainsAny(word, "@＠") && !strings.Contains(word, "://"):
			words[i] = ServerPart(word) // It only looks like a link, as the title "Node.js/Deno" does.
		default:
			p.refuse("q", "holds a handle or URL with no server’s name in it; only servers can be found here", noServerInHandle)
			return p.typed.Get("q"), ""
		}
	}
	if search = strings.TrimSpace(strings.Join(words, " ")); search != "" {
		p.typed.Set("q", search)
	}
	if named == "" {
		named, _ = names.Parse(strings.Trim(search, Punctuation)) // Most searches are not names.
	}
	return search, named
}

func (p *Params) country() string {
	code := p.Text("country")
	if code != "" && (len(code) != 2 || strings.Trim(strings.ToUpper(code), "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "") {
		p.require("country", "a two-letter code such as DE")
	}
	return strings.ToUpper(code)
}

func (p *Params) network() uint32 {
	text := p.Text("network")
	asn, err := strconv.ParseUint(strings.TrimSpace(strings.TrimPrefix(strings.ToUpper(text), "AS")), 10, 32)
	if text != "" && (err != nil || asn == 0) {
		p.require("network", "a network’s number (ASN), such as 24940")
	}
	return uint32(asn)
}

var releaseOrBranch = regexp.MustCompile(`^` + census.ReleaseAlone + `?\d+(\.\d+)*(-[a-z]+(\.\d+)?)?$`)

func (p *Params) version() string {
	text := strings.ToLower(p.Text("version"))
	version := strings.TrimPrefix(text, "v")
	if text != "" && !releaseOrBranch.MatchString(version) {
		p.require("version", "a release such as 4.4.3 or 4.5.0-rc.1, or a branch such as 4.4, without build tags")
	}
	return version
}

var languageTag = regexp.MustCompile(`^[a-z]{2,3}(-[a-z0-9]{2,8})*$`)

func (p *Params) language() string {
	tag := strings.ToLower(p.Text("language"))
	if tag != "" && !languageTag.MatchString(tag) {
		p.require("language", "a language tag such as de or pt-BR")
	}
	return tag
}

// MostCompared is how many programs one chart or answer sets side by side.
const MostCompared = 8

// Software returns the programs in a list with commas. A name may hold a comma too, so a list is also taken as one name.
func (p *Params) Software(parameter string) (names []string) {
	text := strings.ToLower(p.Text(parameter))
	for _, name := range append(strings.Split(text, ","), text) {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Compared is Software for a route that reads the history of each program.
func (p *Params) Compared(parameter string) []string {
	names := p.Software(parameter)
	if len(names) > MostCompared+1 {
		p.require(parameter, fmt.Sprintf("at most %d names, with commas between them", MostCompared))
	}
	return names
}

// Order returns the order of a list of servers, or the usual one.
func (p *Params) Order(usual census.Order) census.Order {
	var names []string
	for _, order := range census.Orders {
		names = append(names, order.Name)
	}
	if i := slices.Index(names, p.OneOf("sort", names...)); i >= 0 {
		return census.Orders[i]
	}
	return usual
}

// CursorText is a cursor as an answer gives it. In the order of names it is the host alone.
func CursorText(c census.Cursor, order census.Order) string {
	if order.Name == census.ByHost.Name || c.Host == "" {
		return string(c.Host)
	}
	return fmt.Sprintf("%d~%s", c.Key, c.Host)
}

// Cursor returns the place after which a list goes on.
func (p *Params) Cursor(names stargazer.Names, order census.Order) (c census.Cursor) {
	text := p.Text("cursor")
	if text == "" {
		return c
	}
	var badKey, badHost error
	if order.Name != census.ByHost.Name {
		var key string
		key, text, _ = strings.Cut(text, "~")
		c.Key, badKey = strconv.ParseInt(key, 10, 64)
	}
	if c.Host, badHost = names.Parse(text); cmp.Or(badKey, badHost) != nil {
		p.require("cursor", `the "next" of an earlier answer with the same sort`)
	}
	return c
}
