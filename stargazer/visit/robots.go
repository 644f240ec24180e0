package visit

import (
	"errors"
	"io"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/robots"
)

// robotsText is a visit's robots.txt. It is parsed anew for each new path: its rules can
// take twenty times the memory of its text, and with a Crawl-delay a visit lasts for hours.
type robotsText struct {
	CrawlDelay time.Duration
	WebPage    bool

	text  string
	known map[string]ruling // by path
}

// ruling is what a robots.txt says of one path.
type ruling struct {
	allowed bool
	verdict robots.Verdict // if the path is that of NodeInfo
}

// readFrom takes a file that is too large as far as it was read.
func (t *robotsText) readFrom(body io.Reader) error {
	text, err := io.ReadAll(body)
	if err != nil && !errors.Is(err, errTooLarge) {
		return err
	}
	t.text, t.known = string(text), map[string]ruling{}
	t.consult("", stargazer.WellKnownPath, stargazer.InstanceV2Path, stargazer.InstanceV1Path, stargazer.PeersPath)
	return nil
}

func (t *robotsText) parse() robots.File { return robots.Parse([]byte(t.text)) }

// parsing lets only one file's rules be in memory at a time.
var parsing sync.Mutex

// consult parses the text, and notes what it says of the paths.
func (t *robotsText) consult(paths ...string) {
	parsing.Lock()
	defer parsing.Unlock()
	file := t.parse()
	t.CrawlDelay, t.WebPage = file.CrawlDelay, file.WebPage
	for _, path := range paths {
		t.known[path] = ruling{file.Allows(path), file.Judge(path)}
	}
}

func (t *robotsText) ruling(path string) ruling {
	if t.text == "" {
		return ruling{allowed: true}
	}
	if _, known := t.known[path]; !known {
		t.consult(path)
	}
	return t.known[path]
}

// Allows is robots.File.Allows.
func (t *robotsText) Allows(path string) bool { return t.ruling(path).allowed }

// Judge is robots.File.Judge.
func (t *robotsText) Judge(linkedPath string) robots.Verdict { return t.ruling(linkedPath).verdict }
