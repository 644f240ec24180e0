package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

// A service is a running serve or demo.
type service struct {
	*process
	url string // of the public side, with no final slash
}

var client = &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}

// urlOf waits for the log to say where a side listens: public, private or tap.
func (s *service) urlOf(side string) string {
	s.t.Helper()
	line := regexp.MustCompile(`msg=listening side=` + side + ` url=(http://\S+)/\n`)
	s.until("the "+side+" side", func() bool { return line.MatchString(s.log()) })
	return line.FindStringSubmatch(s.log())[1]
}

func (s *service) log() string { return s.stderr.String() }

// logged returns the lines of the log that hold the text.
func (s *service) logged(text string) (lines []string) {
	for line := range strings.Lines(s.log()) {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (s *service) get(path string) (status int, body string) {
	s.t.Helper()
	response, err := client.Get(s.url + path)
	expect.NoError(s.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	expect.NoError(s.t, err)
	return response.StatusCode, string(content)
}

// page is get for an answer that must be 200.
func (s *service) page(path string) string {
	s.t.Helper()
	status, body := s.get(path)
	if status != http.StatusOK {
		s.t.Fatalf("%s gives %d: %s", path, status, body)
	}
	return body
}

// published returns every answer that covers all servers.
func (s *service) published() string {
	s.t.Helper()
	return s.page("/stargazing") + s.page("/api/v1/servers?limit=500") + s.page("/api/v1/stats") + s.page("/export/servers.csv")
}

// server is the API's answer, spelt out here so that a renamed field fails a test.
type server struct {
	Status                   stargazer.Status
	Software, Version, Title string
	Accounts, Posts          json.Number // empty if unknown
	MonthlyActive            json.Number `json:"monthly_active"`
	OpenRegistrations        *bool       `json:"open_registrations"`
	Location                 location
}

type location struct {
	Country, City, Network, CDN string
	ASN                         uint32
}

// server has no status if the API answers 404.
func (s *service) server(host string) (found server) {
	s.t.Helper()
	switch status, body := s.get("/api/v1/servers/" + host); status {
	case http.StatusOK:
		expect.NoError(s.t, json.Unmarshal([]byte(body), &found))
	case http.StatusNotFound:
	default:
		s.t.Fatalf("%s gives %d: %s", host, status, body)
	}
	return found
}

// await returns the server once it has the status.
func (s *service) await(host string, status stargazer.Status) (found server) {
	s.t.Helper()
	s.until(host+" to be "+string(status), func() bool { found = s.server(host); return found.Status == status })
	return found
}

type stats struct {
	Servers             int
	Software, Countries []struct{ Name string }
	Simulated           bool
}

func (s *service) stats() (totals stats) {
	s.t.Helper()
	expect.NoError(s.t, json.Unmarshal([]byte(s.page("/api/v1/stats")), &totals))
	return totals
}

// showsOnlyOptOut checks all that the public may learn of a host that keeps out.
func (s *service) showsOnlyOptOut(host string) {
	s.t.Helper()
	expect.Equal(s.t, "the answer", s.page("/api/v1/servers/"+host), `{"host":"`+host+`","status":"opted_out"}`+"\n")
	lacks(s.t, "what is published", s.published(), host)
}
