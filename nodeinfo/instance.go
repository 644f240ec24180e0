package nodeinfo

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
)

// trueVersion finds the software behind a pretended Mastodon version, as in
// "2.7.2 (compatible; Akkoma 3.10.4)".
var trueVersion = regexp.MustCompile(`\((?:compatible;|not true; really) *([^ /()]+)[ /]?([^)]*)\)`)

// repositories are the names taken from source_url. Any other last segment may
// be the name of the person who keeps a fork.
var repositories = []string{
	"akkoma", "firefish", "friendica", "gotosocial", "hometown", "iceshrimp",
	"mastodon", "mitra", "pixelfed", "pleroma", "sharkey", "takahe",
}

// registrations is a flag in v1 and an object in v2.
type registrations struct {
	Enabled          Flag
	ApprovalRequired Flag `json:"approval_required"`
}

func (r *registrations) readFrom(s *stream) {
	if s.PeekKind() == '{' {
		type object registrations // without this method
		s.read((*object)(r))
	} else {
		s.read(&r.Enabled)
	}
}

// ParseInstance reads /api/v1/instance or /api/v2/instance. Servers that hide
// their counts send zeros here, so NodeInfo is the better source of numbers.
func ParseInstance(data []byte) (Server, error) { return ReadInstance(bytes.NewReader(data)) }

// ReadInstance is ParseInstance for a stream.
func ReadInstance(r io.Reader) (Server, error) {
	var doc struct {
		URI, Domain, Title, Version text
		AccountDomain               text `json:"account_domain"`
		SourceURL                   text `json:"source_url"`
		Languages                   [maxItems]word
		Registrations               registrations
		ApprovalRequired            Flag `json:"approval_required"`
		Stats                       struct {
			Accounts Count `json:"user_count"`
			Posts    Count `json:"status_count"`
		}
		Usage struct {
			Users struct {
				ActiveMonth Count `json:"active_month"`
			}
		}
		Configuration struct {
			LimitedFederation Flag `json:"limited_federation"`
		}
	}
	if err := decode(r, &doc); err != nil {
		return Server{}, err
	}
	server := Server{
		Title:             string(doc.Title),
		Accounts:          doc.Stats.Accounts,
		MonthlyActive:     doc.Usage.Users.ActiveMonth,
		Posts:             doc.Stats.Posts,
		OpenRegistrations: doc.Registrations.Enabled,
		ApprovalRequired:  cmp.Or(doc.Registrations.ApprovalRequired, doc.ApprovalRequired),
		Private:           doc.Configuration.LimitedFederation.Yes,
		Domain:            string(cmp.Or(doc.AccountDomain, doc.Domain, doc.URI)),
	}
	// Any API's error or banner may have a title, a version or a URI.
	if !server.Private && !atLeastTwo(server.Domain != "", doc.Title != "", doc.Version != "", server.OpenRegistrations.Known, server.Accounts.Known) {
		return Server{}, ErrWrongDocument
	}
	server.Software, server.Version = software(string(doc.Version), string(doc.SourceURL))
	for _, language := range doc.Languages {
		if language != "" {
			server.Languages = append(server.Languages, string(language))
		}
	}
	return server, nil
}

func atLeastTwo(signs ...bool) bool {
	return slices.Contains(signs[slices.Index(signs, true)+1:], true)
}

// software leaves the name empty for a bare version, since many programs pretend to be Mastodon.
func software(claimed, sourceURL string) (name, version string) {
	if truth := trueVersion.FindStringSubmatch(claimed); truth != nil {
		return strings.ToLower(truth[1]), strings.TrimSpace(truth[2])
	}
	if name = strings.TrimSuffix(strings.ToLower(path.Base(sourceURL)), ".git"); slices.Contains(repositories, name) {
		return name, claimed
	}
	return "", claimed
}
