package e2e

import (
	"bytes"
	"compress/gzip"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

const unlocated = "locations are unknown"

var placed = location{Country: "NZ", City: "Tekapo", ASN: 64500, Network: "Plain Hosting"}

// geoFile builds a file that has the record for all of loopback.
func geoFile(t *testing.T, record mmdbtype.Map) []byte {
	tree, err := mmdbwriter.New(mmdbwriter.Options{IncludeReservedNetworks: true})
	expect.NoError(t, err)
	expect.NoError(t, tree.Insert(&net.IPNet{IP: net.IP{127, 0, 0, 0}, Mask: net.CIDRMask(8, 32)}, record))
	var content bytes.Buffer
	_, err = tree.WriteTo(&content)
	expect.NoError(t, err)
	return content.Bytes()
}

func cityFile(t *testing.T) []byte {
	return geoFile(t, mmdbtype.Map{
		"country": mmdbtype.Map{"iso_code": mmdbtype.String(placed.Country)},
		"city":    mmdbtype.Map{"names": mmdbtype.Map{"en": mmdbtype.String(placed.City)}},
	})
}

func asnFile(t *testing.T) []byte {
	return geoFile(t, mmdbtype.Map{
		"autonomous_system_number":       mmdbtype.Uint32(placed.ASN),
		"autonomous_system_organization": mmdbtype.String(placed.Network),
	})
}

func TestGeoFilesPlaceAServerNoFinerThanItsSizeAllows(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	small, fronted := largeSite("Small"), largeSite("Fronted")
	small.Accounts = stargazer.CountOf(stargazer.SmallBelow - 1)
	fronted.Header = http.Header{"Cf-Ray": {"0123456789abcdef-AKL"}, "Server": {"cloudflare"}}
	w.Handle("small.test", small)
	w.Handle("fronted.test", fronted)
	w.Handle("large.test", largeSite("Large"))
	flags := []string{"--crawl", "--geo", w.file("city.mmdb", cityFile(t)), "--geo", w.file("asn.mmdb", asnFile(t))}

	s := w.serve(append(flags, "--seed", "small.test", "--seed", "fronted.test")...)
	expect.Equal(t, "a small server", s.await("small.test", stargazer.Up).Location, location{Country: placed.Country})
	expect.Equal(t, "a server behind a CDN", s.await("fronted.test", stargazer.Up).Location, location{CDN: "Cloudflare"})
	s.stop()
	lacks(t, "the database", w.stored(), placed.City, placed.Network)

	s = w.serve(append(flags, "--seed", "large.test")...)
	expect.Equal(t, "a large server", s.await("large.test", stargazer.Up).Location, placed)
	expect.Contains(t, "the page", s.page("/stargazing"), "New Zealand", "IP geolocation by DB-IP")
	lacks(t, "the page and the log", s.page("/stargazing")+s.log(), unlocated)
}

func TestFirstVisitsWaitForTheFirstGeoDownload(t *testing.T) {
	t.Parallel()
	files := map[string][]byte{"/dbip-city-lite-": cityFile(t), "/dbip-asn-lite-": asnFile(t)}
	open := make(chan struct{})
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-open:
		case <-r.Context().Done():
		}
		for prefix, content := range files {
			if strings.HasPrefix(r.URL.Path, prefix) {
				packer := gzip.NewWriter(w)
				_, _ = packer.Write(content)
				_ = packer.Close()
				return
			}
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(mirror.Close)
	w := newWorld(t, storetest.SQLite)
	w.Handle("early.test", largeSite("Early"))
	w.Handle("late.test", largeSite("Late"))

	const waiting = "visits wait for the first download"
	flags := []string{"--crawl", "--geo-update", "--geo-url", mirror.URL, "--seed", "early.test"}

	// A stop during the wait is clean, and does not use up the seed's visit.
	s := w.serve(flags...)
	s.until("the wait to be logged", func() bool { return len(s.logged(waiting)) > 0 })
	expect.Contains(t, "the page", s.page("/stargazing"), unlocated)
	s.stop()
	lacks(t, "the log", s.log(), "visits start", "geo update failed")
	expect.Equal(t, "visits before the download", w.visits("early.test"), 0)

	s = w.serve(flags...)
	s.until("the wait to be logged", func() bool { return len(s.logged(waiting)) > 0 })
	close(open)
	expect.Equal(t, "the seed's first visit", s.await("early.test", stargazer.Up).Location, placed)
	lacks(t, "the page", s.page("/stargazing"), unlocated)
	s.stop()

	mirror.Close()
	s = w.serve(append(flags, "--seed", "late.test")...)
	expect.Equal(t, "from the files that were kept", s.await("late.test", stargazer.Up).Location, placed)
	lacks(t, "the log", s.log(), waiting)
}

func TestWithNoGeoFileLocationsAreUnknown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	w.Handle("large.test", largeSite("Large"))
	s := w.serve("--crawl", "--seed", "large.test")
	expect.Equal(t, "the location", s.await("large.test", stargazer.Up).Location, location{})
	expect.Contains(t, "the page", s.page("/stargazing"), unlocated)
	expect.Contains(t, "the log", s.log(), unlocated, "--geo-update")
}
