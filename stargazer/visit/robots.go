package visit

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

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

	mu     sync.Mutex // lets one long file be compressed or parsed at a time
	packer *flate.Writer
}

// robotsText is a visit's robots.txt. It is parsed anew for each question: its rules can
// take twenty times the memory of its text, and with a Crawl-delay a visit lasts for hours.
type robotsText struct {
	CrawlDelay time.Duration
	WebPage    bool

	room   *robotsRoom
	packed [][]byte // its whole blocks
	tail   []byte
	size   int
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
		t.with(func(file robots.File) { t.CrawlDelay, t.WebPage = file.CrawlDelay, file.WebPage })
	}
	return err
}

func (t *robotsText) pack(block []byte) (fits bool) {
	t.room.mu.Lock()
	defer t.room.mu.Unlock()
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

func (t *robotsText) with(use func(robots.File)) {
	if len(t.packed) > 0 {
		t.room.mu.Lock()
		defer t.room.mu.Unlock()
	}
	use(t.parse())
}

// Allows is robots.File.Allows.
func (t *robotsText) Allows(path string) (allowed bool) {
	if t.size == 0 {
		return true
	}
	t.with(func(file robots.File) { allowed = file.Allows(path) })
	return allowed
}

// Judge is robots.File.Judge.
func (t *robotsText) Judge(linkedPath string) (verdict robots.Verdict) {
	t.with(func(file robots.File) { verdict = file.Judge(linkedPath) })
	return verdict
}
