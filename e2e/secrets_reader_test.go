package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"example.org/stargazer/internal/expect"
)

// parameterList is how a route answers a parameter that it does not know.
var parameterList = regexp.MustCompile(`parameters are: ([a-z_, ]+)`)

// addresses returns each path bare, and with each value of each parameter that
// it says it takes. A parameter with no values fails the test.
func (s *service) addresses(paths []string, values map[string][]string) (all []string) {
	s.t.Helper()
	for _, path := range paths {
		all = append(all, path)
		parameters := []string{"at"} // for a route that refuses none
		if _, body := s.get(path + "?filter=1"); parameterList.MatchString(body) {
			parameters = strings.Split(parameterList.FindStringSubmatch(body)[1], ", ")
		}
		for _, name := range parameters {
			if values[name] == nil {
				s.t.Fatalf("the test needs values for the parameter %s of %s", name, path)
			}
			for _, value := range values[name] {
				all = append(all, path+"?"+name+"="+value)
			}
		}
	}
	return all
}

// A copyOfSite holds what a reader has of each address.
type copyOfSite map[string]keptAnswer

type keptAnswer struct {
	status    int
	tag, text string
}

// readAll reads as a cache does: it keeps an earlier answer that the service calls unchanged.
func (s *service) readAll(addresses []string, earlier copyOfSite) copyOfSite {
	s.t.Helper()
	read := copyOfSite{}
	for _, address := range addresses {
		request, err := http.NewRequest(http.MethodGet, s.url+address, nil)
		expect.NoError(s.t, err)
		if tag := earlier[address].tag; tag != "" {
			request.Header.Set("If-None-Match", tag)
		}
		switch answer := s.wholeAnswer(request); answer.status {
		case http.StatusNotModified:
			read[address] = earlier[address]
		case http.StatusOK, http.StatusNotFound:
			read[address] = answer
		default:
			s.t.Fatalf("%s gives %.500s", address, answer.text)
		}
	}
	return read
}

// unseen returns the words that are in no answer but those that asked for them.
func (c copyOfSite) unseen(words []string) []string {
	words = slices.Clone(words)
	for address, answer := range c {
		words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(answer.text, word) && !strings.Contains(address, word) })
	}
	return words
}

// submit sends a form as a browser does, with every field that any form has.
func (s *service) submit(path, host string) string {
	s.t.Helper()
	request, err := http.NewRequest(http.MethodPost, s.url+path, strings.NewReader(url.Values{"host": {host}, "robots": {""}}.Encode()))
	expect.NoError(s.t, err)
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"text/html"}}
	answer := s.wholeAnswer(request)
	if !slices.Contains([]int{http.StatusOK, http.StatusAccepted, http.StatusForbidden}, answer.status) {
		s.t.Fatalf("%s gives %.500s", path, answer.text)
	}
	return answer.text
}

// wholeAnswer returns the status, headers and body as text, with Parquet decoded.
func (s *service) wholeAnswer(request *http.Request) keptAnswer {
	s.t.Helper()
	response, err := client.Do(request)
	expect.NoError(s.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	expect.NoError(s.t, err)
	body := string(content)
	if strings.HasPrefix(body, "PAR1") {
		body = parquetAsText(s.t, body)
	}
	return keptAnswer{response.StatusCode, response.Header.Get("Etag"), fmt.Sprintln(response.Status, response.Header) + body}
}

// parquetAsText returns a file's metadata, its columns' bounds, and its values between commas.
func parquetAsText(t testing.TB, content string) string {
	t.Helper()
	file, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
	expect.NoError(t, err)
	var text strings.Builder
	fmt.Fprintln(&text, file.Metadata().KeyValueMetadata)
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			fmt.Fprintf(&text, ",%s,%s,\n", column.MetaData.Statistics.MinValue, column.MetaData.Statistics.MaxValue)
		}
	}
	reader, row := parquet.NewReader(file), make([]parquet.Row, 1)
	for {
		n, err := reader.ReadRows(row)
		if n > 0 {
			for _, value := range row[0] {
				text.WriteString("," + value.String())
			}
			text.WriteString(",\n")
		}
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		expect.NoError(t, err)
	}
}
