package census

import "testing"

func TestAPartnerIsFoundByEitherFormOfItsName(t *testing.T) {
	for search, want := range map[string]bool{"MÜNCHEN": true, "munchen": true, "XN--mnchen": true, `"münchen.test"`: true, "berlin": false} {
		if got := nameHas("xn--mnchen-3ya.test", wordsOf(search)); got != want {
			t.Errorf("%s: found %v", search, got)
		}
	}
}
