package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
)

const guide = "beside-your-server.md"

// The addresses that the manual uses.
const (
	manualPublic  = "127.0.0.1:8083"
	manualPrivate = "127.0.0.1:8081"
	manualTap     = "127.0.0.1:8082"
	manualServer  = "127.0.0.1:3000"
)

func manualPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join("..", "docs", name))
	expect.NoError(t, err)
	return string(page)
}

var (
	fenced        = regexp.MustCompile("(?ms)^```\\w+\n(.*?)^```$")
	manualAddress = regexp.MustCompile(`127\.0\.0\.1:\d+`)
)

// manualBlock returns the page's code block that starts with the text. Each of
// its addresses must have one of the test's own to take its place.
func manualBlock(t *testing.T, page, start string, addresses map[string]string) string {
	t.Helper()
	for _, block := range fenced.FindAllStringSubmatch(manualPage(t, page), -1) {
		if strings.HasPrefix(block[1], start) {
			return manualAddress.ReplaceAllStringFunc(block[1], func(address string) string {
				if addresses[address] == "" {
					t.Fatalf("%s names %s, which is not this test's", page, address)
				}
				return strings.TrimPrefix(addresses[address], "http://")
			})
		}
	}
	t.Fatalf("%s has no block that starts with %q", page, start)
	return ""
}
