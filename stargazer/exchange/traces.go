package exchange

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// MaxTracesBytes is the largest request of traces, both packed and unpacked.
const MaxTracesBytes = 16 << 20

const (
	protobufType = "application/x-protobuf"
	// tracesAtOnce bounds memory: any further request waits with its body unread.
	tracesAtOnce = 2
	// usualTracesBytes holds a batch of the default size, unless many of its jobs failed.
	usualTracesBytes = 1 << 20
	// tracesTimeout bounds that wait, and then the reading of the body.
	tracesTimeout = 10 * time.Second
)

var errTooLarge = fmt.Errorf("send at most %d MiB and %d spans a request: lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE", MaxTracesBytes>>20, maxSpans)

// Traces answers POST /v1/traces, OTLP over HTTP, and counts the outbound deliveries
// in it. With no token it is off. The handler holds the spans that wait for a later
// request, so make only one. Spans name people, so none is ever logged or quoted.
func (c *Counter) Traces(token string) http.Handler {
	buffers := make(chan *[]byte, tracesAtOnce)
	for range tracesAtOnce {
		buffers <- new([]byte)
	}
	return &receiver{token: token, buffers: buffers, matcher: matcher{counter: c, waiting: map[spanID]*waitingJob{}}}
}

type receiver struct {
	matcher
	token   string
	buffers chan *[]byte // a request holds one until it is answered
}

// ServeHTTP answers a success with 200 and no body, since older Ruby exporters take
// any other 2xx for a failure. An error's body is a google.rpc.Status.
func (t *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, message := t.take(w, r)
	w.Header().Set("Content-Type", protobufType)
	w.WriteHeader(status)
	if message != "" {
		const messageField = 2
		_, _ = w.Write(protowire.AppendString(protowire.AppendTag(nil, messageField, protowire.BytesType), message)) // the sender may have gone
	}
}

func (t *receiver) take(w http.ResponseWriter, r *http.Request) (status int, message string) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	encoding := strings.ToLower(r.Header.Get("Content-Encoding"))
	switch {
	case t.token == "":
		return http.StatusNotFound, "traces are off: set STARGAZER_EVENTS_TOKEN"
	case !hasToken(r, t.token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		return http.StatusUnauthorized, "set OTEL_EXPORTER_OTLP_HEADERS to Authorization=Bearer%20TOKEN"
	case mediaType != protobufType:
		return http.StatusUnsupportedMediaType, "send " + protobufType + ": set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf"
	case encoding != "" && encoding != "identity" && encoding != "gzip":
		return http.StatusUnsupportedMediaType, "compress with gzip or not at all"
	case r.ContentLength > MaxTracesBytes:
		return http.StatusRequestEntityTooLarge, errTooLarge.Error()
	}
	var buffer *[]byte
	select {
	case buffer = <-t.buffers:
		defer t.release(buffer)
	case <-time.After(tracesTimeout):
		return http.StatusServiceUnavailable, "busy: send the request again"
	}
	id, spans, err := t.read(w, r, buffer, encoding == "gzip")
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, errMalformed):
		return http.StatusBadRequest, err.Error()
	case err != nil: // an exporter would drop the batch after a 400
		return http.StatusServiceUnavailable, "the request broke off: send it again"
	}
	if err := t.count(r.Context(), id, spans); err != nil {
		t.counter.Log.Error("traced deliveries were not stored", "error", err)
		return http.StatusServiceUnavailable, "the database failed: send the request again"
	}
	return http.StatusOK, ""
}

// release wipes a buffer, and keeps a large one only while requests are large.
func (t *receiver) release(buffer *[]byte) {
	if clear(*buffer); len(*buffer) <= usualTracesBytes && cap(*buffer) > usualTracesBytes {
		*buffer = nil
	}
	t.buffers <- buffer
}

// read decodes a request. Exporters send no idempotency key, but they repeat the
// same bytes, so the body's digest serves as its id.
func (t *receiver) read(w http.ResponseWriter, r *http.Request, buffer *[]byte, gzipped bool) (id int64, spans *spanBatch, err error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(tracesTimeout)) // where this is not supported, the server's own deadline holds
	packed := &failureKeeper{Reader: http.MaxBytesReader(w, r.Body, MaxTracesBytes)}
	var body io.Reader = packed
	if gzipped {
		body, err = gzip.NewReader(packed)
	}
	if err == nil {
		*buffer, err = readBounded((*buffer)[:0], body)
	}
	_, over := errors.AsType[*http.MaxBytesError](packed.err)
	switch {
	case over || errors.Is(err, errTooLarge):
		return 0, nil, errTooLarge
	case packed.err != nil:
		return 0, nil, packed.err
	case err != nil:
		return 0, nil, errMalformed
	}
	_ = control.SetReadDeadline(time.Time{})
	spans, err = readSpans(*buffer, t.counter.Names)
	return tallyID(*buffer), spans, err
}

// tallyID is never 0, which would mean no id.
func tallyID(content []byte) int64 {
	sum := sha256.Sum256(content)
	return int64(binary.BigEndian.Uint64(sum[:]) | 1)
}

// failureKeeper tells a connection that failed from a body that is not gzip.
type failureKeeper struct {
	io.Reader
	err error
}

func (f *failureKeeper) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		f.err = err
	}
	return n, err
}

// readBounded appends to a buffer, which it never grows beyond one byte past the limit.
func readBounded(buffer []byte, from io.Reader) ([]byte, error) {
	for {
		if len(buffer) == cap(buffer) {
			size := usualTracesBytes
			if len(buffer) >= size {
				size = MaxTracesBytes + 1
			}
			buffer = append(make([]byte, 0, size), buffer...)
		}
		n, err := from.Read(buffer[len(buffer):cap(buffer)])
		switch buffer = buffer[:len(buffer)+n]; {
		case len(buffer) > MaxTracesBytes:
			return buffer, errTooLarge
		case errors.Is(err, io.EOF):
			return buffer, nil
		case err != nil:
			return buffer, err
		}
	}
}
