package visit

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"example.org/stargazer/internal/thrift"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/robots"
)

const (
	// robotsBlockBytes is how much of a robots.txt is held as it came. Few are longer.
	robotsBlockBytes = 16 << 10
	// robotsRoomBytes bounds the rest, compressed, over all visits under way.
	robotsRoomBytes = 24 << 20
)

// robotsRoom is what the visits under way share to hold their robots.txt files.
type robotsRoom struct {
	used atomic.Int64

	packing sync.Mutex
	packer  *flate.Writer
	parsing sync.Mutex // lets one long file be parsed at a time
}

// robotsText is a visit's robots.txt. It is parsed anew for each new path: its rules can
// take twenty times the memory of its text, and with a Crawl-delay a visit lasts for hours.
type robotsText struct {
	CrawlDelay time.Duration
	WebPage    bool

	room   *robotsRoom
	packed [][]byte // its whole blocks
	tail   []byte
	size   int
	known  map[string]ruling // by path
}

// ruling is what a robots.txt says of one path.
type ruling struct {
	allowed bool
	verdict robots.Verdict // if the path is that of NodeInfo
}

func (t *robotsText) readFrom(body io.Reader) (err error) {
	for err == nil {
		var block []byte
		block, err = io.ReadAll(io.LimitReader(body, robotsBlockBytes))
		if t.size += len(block); len(block) < robotsBlockBytes {
			t.tail = block
			break
		}
		if !t.pack(block) {
			err = errNoRoom
		}
	}
	if err == nil || errors.Is(err, errTooLarge) {
		t.consult("", stargazer.WellKnownPath, stargazer.InstanceV2Path, stargazer.InstanceV1Path, stargazer.PeersPath)
	}
	return err
}

func (t *robotsText) pack(block []byte) (fits bool) {
	t.room.packing.Lock()
	defer t.room.packing.Unlock()
	if t.room.packer == nil {
		t.room.packer, _ = flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	}
	var packed bytes.Buffer
	t.room.packer.Reset(&packed)
	_, _ = t.room.packer.Write(block) // a buffer takes everything
	_ = t.room.packer.Close()
	t.packed = append(t.packed, bytes.Clone(packed.Bytes()))
	return t.room.used.Add(int64(packed.Len())) <= robotsRoomBytes
}

func (t *robotsText) release() {
	for _, block := range t.packed {
		t.room.used.Add(-int64(len(block)))
	}
	t.packed = nil
}

func (t *robotsText) parse() robots.File {
	text := bytes.NewBuffer(make([]byte, 0, t.size+bytes.MinRead))
	for _, block := range t.packed {
		_, _ = text.ReadFrom(flate.NewReader(bytes.NewReader(block))) // pack wrote it
	}
	text.Write(t.tail)
	return robots.Parse(text.Bytes())
}

// consult parses the text, and notes what it says of the paths.
func (t *robotsText) consult(paths ...string) {
	if len(t.packed) > 0 {
		defer thrift.Begin()()
		t.room.parsing.Lock()
		defer t.room.parsing.Unlock()
	}
	file := t.parse()
	t.CrawlDelay, t.WebPage = file.CrawlDelay, file.WebPage
	if t.known == nil {
		t.known = map[string]ruling{}
	}
	for _, path := range paths {
		t.known[path] = ruling{file.Allows(path), file.Judge(path)}
	}
}

func (t *robotsText) ruling(path string) ruling {
	if t.size == 0 {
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
