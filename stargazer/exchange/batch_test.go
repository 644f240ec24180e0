package exchange

import (
	"fmt"
	"net/http"
	"testing"

	"example.org/stargazer/stargazer"
)

func TestAFloodOfRefusedSendersTakesBoundedMemory(t *testing.T) {
	key := &dayKey{}
	b := newBatch(key, 0)
	for i := range 2 * stargazer.RefusedHostsPerTally {
		b.add(key, Event{Host: stargazer.Host(fmt.Sprintf("h%d.test", i)), Status: http.StatusForbidden})
	}
	if len(b.Refused) != stargazer.RefusedHostsPerTally+1 || b.Refused[stargazer.Others].Sum() != stargazer.RefusedHostsPerTally || b.Capped {
		t.Errorf("%d names, others %v, capped %t", len(b.Refused), b.Refused[stargazer.Others], b.Capped)
	}
}
