// Package crowd lets the site serve any number of readers at a bounded cost. An
// answer is made and compressed once (answer.go, the place to start) and kept for
// all who ask the same (cache.go). What must be worked out anew waits in a line
// that is fair to each client (line.go).
package crowd

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

// sendTimeout frees an answer from a reader who has stopped reading.
const sendTimeout = time.Minute

// Answer is a whole response, ready to be sent any number of times.
type Answer struct {
	status        int
	tag           string
	plain, zipped form
}

// form is an answer in one Content-Encoding.
type form struct {
	header http.Header
	body   []byte
}

// recorder is a ResponseWriter that never waits for a reader.
type recorder struct {
	bytes.Buffer
	status int
	header http.Header
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

var zippers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Record returns what write answers.
func Record(write func(http.ResponseWriter)) *Answer {
	got := &recorder{status: http.StatusOK, header: http.Header{"Vary": {"Accept-Encoding"}}}
	write(got)
	a := &Answer{status: got.status}
	if a.status == http.StatusOK {
		a.tag = TagOf(got.Bytes())
		got.header.Set("ETag", a.tag)
	}
	var zipped bytes.Buffer
	zipper := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zipper)
	zipper.Reset(&zipped)
	_, _ = zipper.Write(got.Bytes()) // a buffer takes everything
	_ = zipper.Close()
	a.plain, a.zipped = formOf(got.header, got.Bytes()), formOf(got.header, zipped.Bytes())
	a.zipped.header.Set("Content-Encoding", "gzip")
	return a
}

func formOf(header http.Header, body []byte) form {
	header.Set("Content-Length", strconv.Itoa(len(body)))
	return form{header.Clone(), bytes.Clone(body)}
}

// size allows for the headers and the bookkeeping, so that tiny answers too fill a cache.
func (a *Answer) size() int { return len(a.plain.body) + len(a.zipped.body) + 2048 }

func (a *Answer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if a.tag != "" && r.Method != http.MethodPost && NotModified(w, r, a.tag) {
		return
	}
	chosen := a.plain
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		chosen = a.zipped
	}
	maps.Copy(w.Header(), chosen.header)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(sendTimeout))
	w.WriteHeader(a.status)
	_, _ = w.Write(chosen.body) // it fails only when the client has left
}

// TagOf returns a weak ETag, since one tag stands for every Content-Encoding.
func TagOf(content []byte) string { return fmt.Sprintf(`W/"%.16x"`, sha256.Sum256(content)) }

// NotModified answers 304 if the client holds what the tag stands for.
func NotModified(w http.ResponseWriter, r *http.Request, tag string) bool {
	for held := range strings.SplitSeq(strings.Join(r.Header["If-None-Match"], ","), ",") {
		if held = strings.TrimSpace(held); held == "*" || strings.TrimPrefix(held, "W/") == tag[len("W/"):] {
			w.Header().Set("ETag", tag)
			w.Header().Set("Vary", "Accept-Encoding")
			w.WriteHeader(http.StatusNotModified)
			return true
		}
	}
	return false
}
