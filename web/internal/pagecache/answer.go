// Package pagecache lets the site serve any number of readers at a bounded cost. An
// answer is made and compressed once (answer.go, the place to start) and kept for
// all who ask the same (cache.go).
package pagecache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"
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

func newRecorder() *recorder {
	return &recorder{status: http.StatusOK, header: http.Header{"Vary": {"Accept-Encoding"}}}
}

// Compress does all of the site's content coding. It offers only gzip, and leaves alone what is packed already.
var Compress, _ = gzhttp.NewWrapper(gzhttp.EnableZstd(false), gzhttp.MinSize(0), gzhttp.ContentTypeFilter(func(contentType string) bool {
	return gzhttp.DefaultContentTypeFilter(contentType) && !strings.Contains(contentType, "parquet")
})) // These options are valid.

// takesGzip asks Compress whether it would compress the answer to a request.
func takesGzip(r *http.Request) (yes bool) {
	Compress(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, yes = w.(*gzhttp.GzipResponseWriter)
	})).ServeHTTP(&recorder{header: http.Header{}}, &http.Request{Method: http.MethodGet, Header: r.Header}) // HEAD describes GET's answer.
	return yes
}

// Record returns what write answers.
func Record(write func(http.ResponseWriter)) *Answer {
	got := newRecorder()
	write(got)
	a := &Answer{status: got.status}
	if a.status == http.StatusOK {
		a.tag = TagOf(got.Bytes())
		got.header.Set("ETag", a.tag)
	}
	zipped := newRecorder()
	asking := &http.Request{Method: http.MethodGet, Header: http.Header{"Accept-Encoding": {"gzip"}}}
	Compress(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		maps.Copy(w.Header(), got.header)
		_, _ = w.Write(got.Bytes()) // a buffer takes everything
	})).ServeHTTP(zipped, asking)
	a.plain, a.zipped = formOf(got.header, got.Bytes()), formOf(zipped.header, zipped.Bytes())
	return a
}

func formOf(header http.Header, body []byte) form {
	header.Set("Content-Length", strconv.Itoa(len(body)))
	return form{header.Clone(), bytes.Clone(body)}
}

// size allows for the headers and the bookkeeping, so that tiny answers too fill a cache.
func (a *Answer) size() int { return len(a.plain.body) + len(a.zipped.body) + 2048 }

func (a *Answer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if control, set := a.plain.header["Cache-Control"]; set { // A 304 must have it too.
		w.Header()["Cache-Control"] = control
	}
	if a.tag != "" && r.Method != http.MethodPost && NotModified(w, r, a.tag) {
		return
	}
	chosen := a.plain
	if takesGzip(r) {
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
