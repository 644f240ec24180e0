package geo

import (
	"bytes"
	"compress/gzip"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"example.org/stargazer/internal/expect"
)

type (
	record = mmdbtype.Map
	text   = mmdbtype.String
)

// The addresses in these tests are keys to look up. None is contacted.
var (
	here   = netip.MustParseAddr("192.0.2.1")
	hereV6 = netip.MustParseAddr("2001:db8::1")
)

func country(code text) record { return record{"country": record{"iso_code": code}} }

func city(code, name text) record {
	r := country(code)
	r["city"] = record{"names": record{"en": name}}
	return r
}

func network(asn mmdbtype.Uint32) record {
	return record{"autonomous_system_number": asn, "autonomous_system_organization": text("Plain Hosting")}
}

// database builds a file that has r for here and hereV6. Like many that admins
// build themselves, it has neither a type nor a description.
func database(t *testing.T, r record) []byte {
	t.Helper()
	tree, err := mmdbwriter.New(mmdbwriter.Options{IncludeReservedNetworks: true})
	expect.NoError(t, err)
	for _, prefix := range []string{"192.0.2.0/24", "2001:db8::/32"} {
		_, block, _ := net.ParseCIDR(prefix)
		expect.NoError(t, tree.Insert(block, r))
	}
	var content bytes.Buffer
	_, err = tree.WriteTo(&content)
	expect.NoError(t, err)
	return content.Bytes()
}

func packed(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(content)
	_ = w.Close()
	return out.Bytes()
}

func saved(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fixture.mmdb")
	expect.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func open(t *testing.T, paths ...string) *Locator {
	t.Helper()
	l, err := Open(paths...)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, l.Close()) })
	return l
}

func TestLocate(t *testing.T) {
	for name, c := range map[string]struct {
		files []record
		want  Place
	}{
		"no file":                      {nil, Place{}},
		"city and network":             {[]record{network(64496), city("DE", "Ulm")}, Place{"DE", "Ulm", 64496, "Plain Hosting", ""}},
		"district is cut":              {[]record{city("CA", "Toronto (Old Toronto)")}, Place{Country: "CA", City: "Toronto"}},
		"flat records":                 {[]record{{"country_code": text("FR"), "city": text("Lyon")}}, Place{Country: "FR", City: "Lyon"}},
		"city adds to country":         {[]record{country("DE"), city("DE", "Ulm")}, Place{Country: "DE", City: "Ulm"}},
		"earlier country wins":         {[]record{country("FR"), city("DE", "Ulm")}, Place{Country: "FR"}},
		"earlier network wins":         {[]record{network(64496), network(64497)}, Place{ASN: 64496, Network: "Plain Hosting"}},
		"a CDN's network hides it all": {[]record{city("CA", "Toronto"), network(13335)}, Place{CDN: "Cloudflare"}},
	} {
		t.Run(name, func(t *testing.T) {
			var paths []string
			for _, r := range c.files {
				paths = append(paths, saved(t, database(t, r)))
			}
			l := open(t, paths...)
			if l.Loaded() != (len(paths) > 0) {
				t.Errorf("Loaded() = %v", l.Loaded())
			}
			for addr, want := range map[netip.Addr]Place{
				here: c.want, hereV6: c.want, netip.AddrFrom16(here.As16()): c.want,
				netip.MustParseAddr("198.51.100.1"): {}, {}: {},
			} {
				if got := l.Locate(addr, nil); got != want {
					t.Errorf("%s: %+v, want %+v", addr, got, want)
				}
			}
		})
	}
}

func TestCDN(t *testing.T) {
	for _, c := range []struct {
		asn           mmdbtype.Uint32
		headers, want string
	}{
		{64496, "cf-ray=1", "Cloudflare"},
		{64496, "server=BunnyCDN-DE1", "Bunny"},
		{64496, "x-served-by=cache-fra1;x-cache=HIT", "Fastly"},
		{16509, "via=1.1 proxy;via=1.1 a.example (CloudFront)", "CloudFront"},
		{64496, "x-cdn=Incapsula", "Imperva"},
		{54113, "cf-ray=1", "Fastly"},
		{16509, "x-vercel-id=fra1::iad1::a1", "Vercel"},
		{16509, "x-nf-request-id=01A", "Netlify"},
		{64496, "fly-request-id=01A-fra", "Fly.io"},
		{64496, "server=deno/gcp-europe-west3", "Deno Deploy"},
		{64496, "fly-request-id=01A-fra;cf-ray=1", "Cloudflare"},
		{63949, "server=nginx", ""},
		{16509, "server=nginx", ""},
		{64496, "x-served-by=cache-club.example", ""},
		{64496, "x-served-by=a.example;x-cache=HIT;via=1.1 varnish;x-cached=HIT", ""},
	} {
		header := http.Header{}
		for line := range strings.SplitSeq(c.headers, ";") {
			name, value, _ := strings.Cut(line, "=")
			header.Add(name, value)
		}
		got := open(t, saved(t, database(t, network(c.asn)))).Locate(here, header)
		if got.CDN != c.want || (got.ASN == 0) != (c.want != "") {
			t.Errorf("AS%d with %s: %+v, want CDN %q", c.asn, c.headers, got, c.want)
		}
	}
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	good := database(t, country("DE"))
	for _, c := range []struct{ path, want string }{
		{filepath.Join(t.TempDir(), "absent"), "no such file"},
		{t.TempDir(), "is a directory"},
		{saved(t, packed(good)), "gunzip"},
		{saved(t, nil), "not a whole .mmdb"},
		{saved(t, good[:len(good)/2]), "not a whole .mmdb"},
		{saved(t, database(t, record{"is_proxy": mmdbtype.Bool(true)})), "not a city, country or ASN file"},
	} {
		_, err := Open(saved(t, good), c.path)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.path) {
			t.Errorf("error = %v, want the path and %q", err, c.want)
		}
	}
}
