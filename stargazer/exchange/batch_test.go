package exchange

import (
	"fmt"
	"net/http"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

func TestAFloodOfRefusedSendersTakesBoundedMemory(t *testing.T) {
	key := &dayKey{}
	b := newBatch(key, 0, func(stargazer.Host) bool { return false })
	for i := range 2 * traffic.RefusedHostsPerTally {
		b.add(key, Event{Host: stargazer.Host(fmt.Sprintf("h%d.test", i)), Status: http.StatusForbidden})
	}
	if len(b.Refused) != traffic.RefusedHostsPerTally+1 || b.Refused[traffic.Others].Sum() != traffic.RefusedHostsPerTally || b.Capped {
		t.Errorf("%d names, others %v, capped %t", len(b.Refused), b.Refused[traffic.Others], b.Capped)
	}
}
