package census

import "testing"

func TestAPartnerIsFoundByEitherFormOfItsName(t *testing.T) {
	for search, want := range map[string]bool{"MÜNCHEN": true, "munchen": true, "XN--mnchen": true, `"münchen.test"`: true, "berlin": false} {
		if got := NameMatcher(search)("xn--mnchen-3ya.test"); got != want {
			t.Errorf("%s: found %v", search, got)
		}
	}
}
