package exchange

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"example.org/stargazer/stargazer/traffic"
)

// MaxActivityBytes is the largest body that the tap reads for a type and an
// account. A larger one is passed on and counted without them.
const MaxActivityBytes = 1 << 20

// tapRoomBytes is the memory for all the bodies that are not small.
const tapRoomBytes = 16 << 20

// loopHeader carries the tap's secret name, by which it knows a request that has come round to it again.
const loopHeader = "Stargazer-Tap"

var errLoop = errors.New("it leads back to the tap")

// Tap is a reverse proxy that counts the inbox deliveries which its upstream
// accepts or refuses. It changes nothing but to add loopHeader, and never waits for the count.
type Tap struct {
	counter      *Counter
	name         string
	room         *semaphore.Weighted // in bytes
	proxy        *httputil.ReverseProxy
	loggedMinute atomic.Int64 // when an error was last logged, to log one a minute at most
}

// NewTap returns a tap in front of upstream, of which only the scheme and the
// host are used.
func NewTap(counter *Counter, upstream *url.URL) *Tap {
	t := &Tap{counter: counter, name: rand.Text(), room: semaphore.NewWeighted(tapRoomBytes)}
	t.proxy = &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			rewrite(r, upstream)
			r.Out.Header.Add(loopHeader, t.name)
		},
		ModifyResponse: func(*http.Response) error { counter.faults.noUpstream.Store(false); return nil },
		Transport: &http.Transport{
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			DisableCompression:  true, // or it would add Accept-Encoding
			MaxIdleConnsPerHost: 256,
			// Shorter than any server's keep-alive: a POST cannot be repeated on a
			// connection that the server is just closing.
			IdleConnTimeout: time.Second,
		},
		BufferPool:   &copyBuffers{},
		ErrorHandler: t.fail,
		ErrorLog:     log.New(io.Discard, "", 0), // its lines may quote a path
	}
	return t
}

// rewrite aims a request at upstream. It restores what ReverseProxy would normalise or drop, since that may be signed.
func rewrite(r *httputil.ProxyRequest, upstream *url.URL) {
	r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = upstream.Scheme, upstream.Host, r.In.URL.RawQuery
	if path, _, _ := strings.Cut(r.In.RequestURI, "?"); strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") {
		r.Out.URL.Opaque = path
	}
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values
		}
	}
}

func (t *Tap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if slices.Contains(r.Header[loopHeader], t.name) {
		t.counter.faults.loopUntil.Store(int64(t.counter.Clock.Steady() + faultShows))
		t.fail(w, r, errLoop)
		return
	}
	answer := &statusRecorder{ResponseWriter: w}
	r = withDeadline(w, r)
	if r.Method != http.MethodPost || !isInbox(r.URL) {
		t.proxy.ServeHTTP(answer, r)
		return
	}
	body, err := t.readAhead(r)
	if err != nil {
		t.room.Release(body.room)
		panic(http.ErrAbortHandler) // the sender broke off, or was too slow
	}
	signatures := signaturesOf(r.Header)
	// Deferred, since ReverseProxy panics if the answer's body breaks off.
	defer func() {
		if t.counter.tapping.TryRLock() { // the lock is refused only during shutdown
			go t.count(answer.status, r.Host, signatures, body)
		} else {
			t.room.Release(body.room)
		}
	}()
	t.proxy.ServeHTTP(answer, r)
}

func (t *Tap) count(status int, addressee string, signatures []string, body tappedBody) {
	defer t.counter.tapping.RUnlock()
	defer t.room.Release(body.room)
	event := Event{Status: status, Host: signer(signatures, t.counter.Names), Unread: body.noRoom}
	if own, err := t.counter.Names.Parse(addressee); err == nil {
		if traffic.Accepted(status) {
			t.counter.Store.NoteAddressee(own)
		}
		if own == event.Host {
			return
		}
	}
	if traffic.Accepted(status) || len(signatures) == 0 { // Nothing in a refused body is counted.
		event.Type, event.Actor = readActivity(body.bytes)
	}
	if len(signatures) > 0 || event.Actor != "" || body.noRoom && traffic.Accepted(status) { // else the path only looked like an inbox
		t.counter.countLater(event)
	}
}

// isInbox matches a segment that ends in "inbox", as in /inbox, /inbox/ID and /ap/sharedInbox. WordPress may have its path in the query.
func isInbox(address *url.URL) bool {
	path := address.Path
	if address.RawQuery != "" {
		path += address.Query().Get("rest_route")
	}
	return strings.Contains(strings.ToLower(path)+"/", "inbox/")
}

// tappedBody is what the tap has read of a delivery.
type tappedBody struct {
	bytes  []byte // nil if the body is too large, or there was no room
	room   int64  // the bytes that it has reserved
	noRoom bool
}

// readAhead reads the body and leaves it to be read again. Copying it on the way would
// miss it whenever the upstream answers before it reads. A delivery never waits for room.
func (t *Tap) readAhead(r *http.Request) (body tappedBody, err error) {
	if r.ContentLength > MaxActivityBytes {
		return body, nil
	}
	read, whole, err := readSmall(r)
	if size := lengthOr(r, MaxActivityBytes); err == nil && !whole {
		if body.noRoom = !t.room.TryAcquire(size); !body.noRoom {
			body.room = size
			if read, whole, err = readOn(read, r.Body, size); int64(len(read)) < size { // Its length was unknown.
				read, body.room = bytes.Clone(read), int64(len(read))
				t.room.Release(size - body.room)
			}
		}
	}
	if !whole {
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(read), r.Body))
		return body, err
	}
	body.bytes = read
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(read)), nil }
	r.Body, _ = r.GetBody()
	return body, nil
}

func (t *Tap) fail(w http.ResponseWriter, _ *http.Request, err error) {
	w.WriteHeader(http.StatusBadGateway)
	if answer, ok := w.(*statusRecorder); ok && errors.Is(err, context.Canceled) {
		answer.status = 0 // The sender gave up waiting, and got no answer.
	}
	if errors.Is(err, context.Canceled) {
		return
	}
	cause := "it gave no proper answer" // other errors may quote the request or the answer
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		cause = dial.Err.Error()
	} else if errors.Is(err, errLoop) {
		cause = errLoop.Error()
	}
	t.counter.faults.noUpstream.Store(true)
	if minute := t.counter.Clock.Now().Unix() / 60; t.loggedMinute.Swap(minute) != minute {
		t.counter.Log.Error("the tap cannot deliver to --tap-upstream", "cause", cause)
	}
}

// statusRecorder notes the final status, and adds no header of its own.
type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (w *statusRecorder) WriteHeader(status int) {
	w.status = status
	for _, name := range []string{"Content-Type", "Date"} { // net/http adds these unless they are nil
		if _, sent := w.Header()[name]; !sent {
			w.Header()[name] = nil
		}
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusRecorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// copyBuffers saves the 32 KiB that ReverseProxy would allocate for each answer.
type copyBuffers struct{ pool sync.Pool }

const copyBufferBytes = 32 << 10

func (b *copyBuffers) Get() []byte {
	if buffer, ok := b.pool.Get().(*[copyBufferBytes]byte); ok {
		return buffer[:]
	}
	return make([]byte, copyBufferBytes)
}

func (b *copyBuffers) Put(buffer []byte) { b.pool.Put((*[copyBufferBytes]byte)(buffer)) }
