package crawl

import (
	"fmt"
	"testing"

	"example.org/stargazer/stargazer"
)

func TestAListIsALongShotAfterManyFailuresButNotAfterAFew(t *testing.T) {
	m := new(model)
	nameInList := func(i int) hints {
		host := stargazer.Host(fmt.Sprintf("name%d.test", 100+i))
		mention := stargazer.Mention{Source: 1, Place: i * 37 % stargazer.Places}
		return hintsOf(stargazer.Evidence{Host: host, First: mention, Latest: mention, Siblings: 1}, host.Domain())
	}
	want := map[int]bool{8: false, 50: true}
	for failures := range 51 {
		next := nameInList(failures)
		if longShot, asked := want[failures]; asked && m.longShot(&next) != longShot {
			t.Errorf("after %d failures, a long shot: got %v", failures, !longShot)
		}
		m.learn(next, stargazer.Report{Outcome: stargazer.Failed})
	}
}
