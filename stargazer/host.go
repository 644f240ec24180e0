package stargazer

import (
	"errors"
	"net/netip"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Host is a server's name in lower-case ASCII. Names from outside become a
// Host only through Names.Parse.
type Host string

// Errors of Names.Parse. They never quote the input, which may name a person.
var (
	ErrNotAName  = errors.New("not a host name")
	ErrNotPublic = errors.New("not a public name on the HTTPS port: addresses, other ports, .onion and local names are left out")
)

// Names decides which names count. Its zero value takes public names only.
type Names struct {
	Lab bool // .test names count too
}

// maxSpelling bounds the work spent on one input, a URL included.
const maxSpelling = 2048

var spelling = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.CheckHyphens(false), idna.StrictDomainName(false))

// Parse folds a name or an HTTP URL into a Host.
func (n Names) Parse(text string) (Host, error) {
	if len(text) > maxSpelling {
		return "", ErrNotAName
	}
	name, port, err := authority(strings.TrimSpace(text))
	if err != nil {
		return "", err
	}
	// A name that changed is checked again: broken text can give punycode that is no name.
	for spelt := ""; spelt != name; {
		spelt = name
		if name, err = spelling.ToASCII(spelt); err != nil {
			return "", ErrNotAName
		}
	}
	name = strings.TrimSuffix(name, ".")
	if !wellFormed(name) {
		return "", ErrNotAName
	}
	if port != "" && port != "443" || !n.public(name) {
		return "", ErrNotPublic
	}
	return Host(name), nil
}

// ParseTyped is Parse for what people type, which may also be a handle or a
// profile's URL. Only the host is kept.
func (n Names) ParseTyped(text string) (Host, error) {
	if head, _, _ := strings.Cut(text, "/"); strings.Contains(head, "@") {
		text = head[strings.LastIndex(head, "@")+1:]
	}
	return n.Parse(text)
}

func authority(text string) (name, port string, err error) {
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		if !strings.EqualFold(scheme, "https") && !strings.EqualFold(scheme, "http") {
			return "", "", ErrNotAName
		}
		text = rest
	}
	if end := strings.IndexAny(text, "/?#"); end >= 0 {
		text = text[:end]
	}
	if !strings.Contains(text, ":") {
		return text, "", nil
	}
	if _, err := netip.ParseAddr(text); err == nil || text[0] == '[' {
		return "", "", ErrNotPublic
	}
	name, port, _ = strings.Cut(text, ":")
	if strings.Trim(port, "0123456789") != "" {
		return "", "", ErrNotAName
	}
	return name, port, nil
}

func wellFormed(name string) bool {
	if len(name) > 253 {
		return false
	}
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || len(label) > 63 || label[0] == '-' || label[len(label)-1] == '-' {
			return false
		}
		for _, c := range []byte(label) {
			if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '_' {
				return false
			}
		}
	}
	return true
}

func (n Names) public(name string) bool {
	suffix, icann := icannSuffix(name)
	if suffix == name {
		return false
	}
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "test":
		return n.Lab
	case "example": // never resolves; taken so that the manual's examples work
		return true
	case "onion", "arpa":
		return false
	}
	return icann
}

// icannSuffix skips the list's private suffixes: their owners hand out names
// freely, so those names must share one allowance.
func icannSuffix(name string) (suffix string, icann bool) {
	for {
		suffix, icann = publicsuffix.PublicSuffix(name)
		_, parent, nested := strings.Cut(suffix, ".")
		if icann || !nested {
			return suffix, icann
		}
		name = parent
	}
}

// Domain is the registrable domain, by ICANN suffixes.
func (h Host) Domain() string {
	name := string(h)
	suffix, _ := icannSuffix(name)
	owner := strings.TrimSuffix(name, "."+suffix)
	return name[strings.LastIndexByte(owner, '.')+1:]
}

// Unicode is the name in its own script.
func (h Host) Unicode() string {
	name, err := spelling.ToUnicode(string(h))
	if err != nil {
		return string(h)
	}
	return name
}
