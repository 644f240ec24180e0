package lab_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func start(t *testing.T) (*lab.Lab, *lab.Clock) {
	t.Helper()
	clock := lab.NewClock(epoch)
	l, err := lab.Start(clock)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, l.Close()) })
	return l, clock
}

func resolver(l *lab.Lab) *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, l.Resolver().String())
	}}
}

// get returns the status, the Location header and the body.
func get(l *lab.Lab, host, path string) (string, error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(l.CAPEM())
	transport := &http.Transport{
		TLSClientConfig:   &tls.Config{RootCAs: roots},
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return (&net.Dialer{Resolver: resolver(l)}).DialContext(ctx, network, host+".:"+strconv.Itoa(int(l.Port())))
		},
	}
	request, err := http.NewRequest(http.MethodGet, "https://"+host+path, nil)
	if err != nil {
		return "", err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.Status + " " + response.Header.Get("Location") + string(body), err
}

func TestSiteDocuments(t *testing.T) {
	l, _ := start(t)
	full := lab.Site{Software: "mastodon", Accounts: stargazer.CountOf(0), InstanceAPI: true, OwnDomain: "b.test", Peers: []string{"c.test"}, Robots: "rules"}
	for _, c := range []struct {
		site       lab.Site
		path, want string
	}{
		{full, stargazer.RobotsPath, "200 OK rules"},
		{full, stargazer.WellKnownPath, `"https://a.test/nodeinfo/2.0"`},
		{full, lab.NodeInfoPath, `"usage":{"users":{"total":0}}`},
		{full, lab.NodeInfoPath, lab.Canary},
		{full, stargazer.InstanceV2Path, `"domain":"b.test"`},
		{full, stargazer.InstanceV1Path, `"uri":"b.test"`},
		{full, stargazer.PeersPath, `["c.test"]`},
		{lab.Site{}, stargazer.RobotsPath, "404"},
		{lab.Site{}, stargazer.InstanceV2Path, "404"},
		{lab.Site{}, stargazer.PeersPath, "404"},
		{lab.Site{RobotsStatus: 403}, stargazer.RobotsPath, "403"},
		{lab.Site{Status: 503}, lab.NodeInfoPath, "503"},
		{lab.Site{RedirectTo: "b.test"}, stargazer.RobotsPath, "301 Moved Permanently https://b.test/robots.txt"},
	} {
		l.Handle("a.test", c.site)
		if got, err := get(l, "a.test", c.path); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s = %q, %v; want %q in it", c.path, got, err, c.want)
		}
	}
}

func TestLogsFollowTheClockUntilStopped(t *testing.T) {
	l, clock := start(t)
	l.Handle("A.test.", lab.Site{})
	expect.NoError(t, clock.Sleep(t.Context(), time.Hour))
	_, err := get(l, "a.test", "/x?y")
	expect.NoError(t, err)
	l.StopLogging()
	_, err = get(l, "a.test", "/unlogged")
	expect.NoError(t, err)

	at := epoch.Add(time.Hour)
	if got := l.Requests(); len(got) != 1 || got[0].Time != at || got[0].Host != "a.test" || got[0].Path != "/x?y" {
		t.Errorf("requests = %+v", got)
	}
	if got := l.Queries(); !slices.Contains(got, lab.Query{Time: at, Name: "a.test", Type: "A"}) {
		t.Errorf("queries = %+v", got)
	}
}

func TestBadCertificatesFailVerification(t *testing.T) {
	l, _ := start(t)
	for _, kind := range []lab.Certificate{lab.Expired, lab.WrongName, lab.SelfSigned} {
		l.SetCertificate("a.test", kind)
		_, err := get(l, "a.test", "/")
		if _, ok := errors.AsType[*tls.CertificateVerificationError](err); !ok {
			t.Errorf("certificate %d: error = %v", kind, err)
		}
	}
}

func TestHostsMoveWithinLoopbackOnly(t *testing.T) {
	l, _ := start(t)
	if err := l.SetAddress("a.test", netip.MustParseAddr("192.0.2.1")); err == nil || !strings.Contains(err.Error(), "loopback") {
		t.Errorf("an address outside loopback: error = %v", err)
	}
	for _, address := range []string{"127.0.0.2", "::1"} {
		t.Run(address, func(t *testing.T) {
			l.Handle("a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.WriteString(w, r.Context().Value(http.LocalAddrContextKey).(net.Addr).String())
			}))
			if err := l.SetAddress("a.test", netip.MustParseAddr(address)); err != nil {
				t.Skipf("this machine lacks the address: %v", err)
			}
			if got, err := get(l, "a.test", "/"); err != nil || !strings.Contains(got, address) {
				t.Errorf("reached %q, %v", got, err)
			}
		})
	}
}

func TestDNS(t *testing.T) {
	l, _ := start(t)
	l.SetTXT("_stargazer.a.test", "one", "two")
	if got, err := resolver(l).LookupTXT(t.Context(), "_stargazer.a.test."); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("TXT = %q, %v", got, err)
	}

	query := new(dns.Msg).SetQuestion("a.test.", dns.TypeA)
	l.Handle("a.test", lab.Site{})
	l.Remove("a.test")
	for outage, want := range map[lab.Outage]int{lab.NoOutage: dns.RcodeNameError, lab.ServFail: dns.RcodeServerFailure} {
		l.SetOutage(outage)
		reply, _, err := (&dns.Client{Timeout: time.Minute}).Exchange(query, l.Resolver().String())
		if err != nil || reply.Rcode != want {
			t.Errorf("outage %d: %v, %v", outage, reply, err)
		}
	}
	l.SetOutage(lab.Silence)
	if reply, _, err := (&dns.Client{Timeout: 100 * time.Millisecond}).Exchange(query, l.Resolver().String()); err == nil {
		t.Errorf("a silent server answered %v", reply)
	}
}

func TestARebindingHostAlternates(t *testing.T) {
	l, _ := start(t)
	l.Rebind("a.test", netip.MustParseAddr("127.0.0.9"))
	for _, want := range []string{"127.0.0.1", "127.0.0.9", "127.0.0.1"} {
		if got, err := resolver(l).LookupNetIP(t.Context(), "ip4", "a.test."); len(got) != 1 || got[0].Unmap().String() != want {
			t.Errorf("the address is %v, %v; want %s", got, err, want)
		}
	}
}
