package stargazer

import (
	"testing"

	"golang.org/x/net/idna"
)

func TestANameIsShownInItsOwnScriptUnlessThatCouldMislead(t *testing.T) {
	for name, shown := range map[string]bool{
		"münchen.example": true, "ねこcat丼.example": true, "пример.example": true, "сахар.рф": true, "שלום.example": true, "🐘.example": true,
		"plain.example":       false,
		"mаstodon.example":    false, // with a Cyrillic а
		"аррӏе.example":       false, // all in Cyrillic
		"ɡood.example":        false,
		"a.test⁄b.example":    false,
		"a\u202etset.example": false,
		"क्\u200dष.example":   false,
		"aשלום.example":       false,
	} {
		ascii, err := idna.Punycode.ToASCII(name)
		if got := Host(ascii).OwnScript(); err != nil || shown && got != name || !shown && got != "" {
			t.Errorf("%q is shown as %q (%v)", name, got, err)
		}
	}
}
