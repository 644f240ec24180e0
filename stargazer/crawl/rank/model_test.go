package rank

import (
	"encoding/binary"
	"fmt"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

func TestAListIsUnlikelyAfterManyFailuresButNotAfterAFew(t *testing.T) {
	m := new(model)
	nameInList := func(i int) hints {
		host := stargazer.Host(fmt.Sprintf("name%d.test", 100+i))
		mention := queue.Mention{Source: 1, Place: i * 37 % stargazer.Places}
		return hintsOf(queue.Evidence{Host: host, First: mention, Latest: mention, Siblings: 1}, host.Domain())
	}
	want := map[int]bool{8: false, 50: true}
	for failures := range 51 {
		next := nameInList(failures)
		if unlikely, asked := want[failures]; asked && m.unlikely(&next) != unlikely {
			t.Errorf("after %d failures, unlikely is %v", failures, !unlikely)
		}
		m.learn(&next, stargazer.Report{Outcome: stargazer.Failed})
	}
}

// Databases hold weights by these indexes. If one moves, its weight silently
// goes to another hint.
func TestStoredWeightsKeepTheirMeaning(t *testing.T) {
	for want, name := range map[string]queue.Evidence{
		"[{43798 1} {7017 1} {1432 1} {22557 1} {42040 16} {53941 1} {58116 1} {50368 1} {50193 1} {54344 1} {53325 1} {21948 1} {8721 4} {9877 1} {3553 1} {30598 1} {13897 1} {24844 1}]": {
			Host: "social7.hosting.test", Voters: 7, PlaceSum: 900, Siblings: 5, Absences: 1,
			First: queue.Mention{Source: 11, Place: 100}, Latest: queue.Mention{Source: 12, Place: 700},
		},
		"[{43798 1} {5048 1} {1432 1} {64230 1} {56259 16} {43619 1} {12726 1} {51361 1} {9877 1} {21817 1} {45658 1} {41224 1}]": {
			Host: "plain.test", Voters: 1, Siblings: 1,
		},
	} {
		if h := hintsOf(name, name.Host.Domain()); fmt.Sprint(h.all[:h.count]) != want {
			t.Errorf("%s has the hints %v, want %s", name.Host, h.all[:h.count], want)
		}
	}
	if size := binary.Size(new(model)); size != 1_572_864 {
		t.Errorf("the weights take %d bytes, so stored ones would be discarded", size)
	}
}
