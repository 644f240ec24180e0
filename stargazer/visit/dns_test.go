package visit

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

func TestLookUp(t *testing.T) {
	w := newWorld(t, routes{})
	addresses, err := w.visitor().LookUp(t.Context(), host)
	expect.Equal(t, "answer", fmt.Sprint(addresses, err), "[127.0.0.1] <nil>")

	if err := w.SetAddress("b.test"); err != nil {
		t.Fatal(err)
	}
	for _, name := range []stargazer.Host{"b.test", "missing.test"} {
		_, err = w.visitor().LookUp(t.Context(), name)
		expect.Equal(t, string(name), err, stargazer.ErrNoSuchName)
	}
	for _, query := range w.Queries() {
		expect.Equal(t, query.Name+" is asked as it is", strings.HasSuffix(query.Name, ".test"), true)
	}

	w.config.Lab, w.config.LabPort = netip.Prefix{}, 0
	_, err = w.visitor().LookUp(t.Context(), host)
	expect.Equal(t, "loopback outside a lab", err, stargazer.ErrNoSuchName)
}

func TestADNSFailureIsNotAMissingName(t *testing.T) {
	for _, outage := range []lab.Outage{lab.ServFail, lab.Silence} {
		w := newWorld(t, routes{})
		w.SetOutage(outage)
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		_, lookUpErr := w.visitor().LookUp(ctx, host)
		_, txtErr := w.visitor().AsksRemoval(ctx, host)
		cancel()
		for _, err := range []error{lookUpErr, txtErr} {
			if err == nil || errors.Is(err, stargazer.ErrNoSuchName) || strings.ContainsAny(err.Error(), "0123456789") {
				t.Errorf("outage %d gives %v", outage, err)
			}
		}
	}
}

func TestAsksRemoval(t *testing.T) {
	w := newWorld(t, routes{})
	w.SetTXT("_stargazer.a.test", "other", "Opt-Out")
	w.SetTXT("_stargazer.b.test", "no opt-out")
	w.SetTXT("c.test", "opt-out")
	for name, want := range map[stargazer.Host]bool{host: true, "b.test": false, "c.test": false, "sub.a.test": false} {
		got, err := w.visitor().AsksRemoval(t.Context(), name)
		expect.Equal(t, string(name), fmt.Sprint(got, err), fmt.Sprint(want, nil))
	}
}
