package crawl_test

import (
	"context"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
)

// longListVisitor finds a long peer list on every server.
type longListVisitor struct {
	fakeVisitor
	withTurn func(stargazer.Plan)
}

func (v *longListVisitor) Visit(_ context.Context, plan stargazer.Plan) stargazer.Report {
	plan.AwaitListTurn()
	v.withTurn(plan)
	report := storetest.Described(plan.Host, 50)
	report.LongList = []stargazer.Listing{{Host: "peer-of-" + plan.Host, Place: 7, Siblings: 1}}
	return report
}

func TestALongListHoldsItsTurnUntilItIsStored(t *testing.T) {
	visitor := &longListVisitor{}
	r := newRig(t, storetest.SQLite.Open(t), visitor, "a.test")
	stored := make(chan []queue.Evidence)
	visitor.withTurn = func(plan stargazer.Plan) {
		go func() { // as an overlapping visit would
			plan.AwaitListTurn()
			names, _, _ := r.Names(t.Context(), queue.SourceOf("a.test"), "", r.Clock.Now(), 10)
			stored <- names
		}()
	}
	r.steps(1)
	select {
	case names := <-stored:
		if len(names) != 1 || names[0].First.Place != 7 {
			t.Errorf("at the next turn, the names were %+v", names)
		}
	case <-time.After(time.Minute):
		t.Error("the turn was never given back")
	}
}
