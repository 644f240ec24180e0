package request

import (
	"strings"
	"testing"
)

func TestOnlyTheServersPartOfWhatWasTypedIsRepeated(t *testing.T) {
	for typed, want := range map[string]string{
		"social,example": "social,example", "localhost:3000": "localhost:3000", "@alice@social..example": "social..example",
		"https://alice@social,example/@alice": "social,example", "alice＠social。example": "social。example", "alice at social.example": "social.example",
		"social.example/@alice@b.example": "social.example",
		"alice":                           "", "@alice": "", "@alice.smith": "", "alice.smith@": "", "/users/alice.smith": "", "acct:alice": "",
	} {
		if got := ServerPart(typed); got != want {
			t.Errorf("%s: %q, want %q", typed, got, want)
		}
	}
}

func FuzzAnAccountInAHandleIsNeverRepeated(f *testing.F) {
	f.Add("(", "a,test)")
	f.Add("https://a.test/", "")
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.Contains(strings.ToValidUTF8(before+after, ""), "Z") {
			t.Skip()
		}
		typed := before + "@Z.Z@" + after
		if got := ServerPart(typed) + WithoutPeople(typed); strings.Contains(got, "Z") {
			t.Errorf("%q gives %q", typed, got)
		}
	})
}
