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
	"sync"
	"weak"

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
)

var errTooLarge = fmt.Errorf("send at most %d MiB and %d spans a request: lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE", MaxTracesBytes>>20, maxSpans)

// Traces answers POST /v1/traces, OTLP over HTTP, and counts the outbound deliveries
// in it. With no token it is off. The handler bounds the memory of all its
// requests, so make only one. Spans name people, so none is ever logged or quoted.
func (c *Counter) Traces(token string) http.Handler {
	buffers := make(chan []byte, tracesAtOnce)
	for range tracesAtOnce {
		buffers <- make([]byte, usualTracesBytes)
	}
	return &receiver{counter: c, token: token, buffers: buffers, intake: intake{free: tracesAtOnce, mostArriving: reportArrivals, busyPatience: reportPatience}}
}

type receiver struct {
	counter *Counter
	token   string
	intake  intake      // its room is counted in buffers
	buffers chan []byte // a request holds one until it is answered

	// Larger requests take turns with one buffer, which the collector frees between them.
	largeTurn sync.Mutex
	large     weak.Pointer[[MaxTracesBytes + 1]byte]
}

// ServeHTTP answers a success with 200 and no body, since older Ruby exporters take
// any other 2xx for a failure. An error's body is a google.rpc.Status.
func (t *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	arrival := t.intake.admit(w, r)
	defer arrival.leave()
	status, message := t.take(w, r, arrival)
	w.Header().Set("Content-Type", protobufType)
	w.WriteHeader(status)
	if message != "" {
		const messageField = 2
		_, _ = w.Write(protowire.AppendString(protowire.AppendTag(nil, messageField, protowire.BytesType), message)) // the sender may have gone
	}
}

func (t *receiver) take(w http.ResponseWriter, r *http.Request, arrival *arrival) (status int, message string) {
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
	if arrival.reserve(1) != nil {
		return http.StatusServiceUnavailable, "busy: send the request again"
	}
	buffer := <-t.buffers
	defer func() { t.buffers <- buffer }()
	id, spans, err := t.read(w, arrival, buffer, encoding == "gzip")
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, errMalformed):
		return http.StatusBadRequest, err.Error()
	case err != nil: // an exporter would drop the batch after a 400
		return http.StatusServiceUnavailable, "the request broke off: send it again"
	}
	if err := t.counter.countSpans(r.Context(), id, spans); err != nil {
		t.counter.Log.Error("traced deliveries were not stored", "error", err)
		return http.StatusServiceUnavailable, "the database failed: send the request again"
	}
	return http.StatusOK, ""
}

// read decodes a request. Exporters send no idempotency key, but they repeat the
// same bytes, so the body's digest serves as its id.
func (t *receiver) read(w http.ResponseWriter, arrival *arrival, buffer []byte, gzipped bool) (id int64, spans *spanBatch, err error) {
	packed := &failureKeeper{Reader: http.MaxBytesReader(w, arrival, MaxTracesBytes)}
	var body io.Reader = packed
	if gzipped {
		body, err = gzip.NewReader(packed)
	}
	size := 0
	if err == nil {
		size, err = fill(buffer, body)
		defer clear(buffer[:size])
	}
	if err == nil && size == len(buffer) {
		t.largeTurn.Lock()
		defer t.largeTurn.Unlock()
		large := t.large.Value()
		if large == nil {
			large = new([MaxTracesBytes + 1]byte)
			t.large = weak.Make(large)
		}
		copied := copy(large[:], buffer)
		size, err = fill(large[copied:], body)
		buffer, size = large[:], copied+size
		defer clear(buffer[:size])
	}
	_, over := errors.AsType[*http.MaxBytesError](packed.err)
	switch {
	case over || size > MaxTracesBytes:
		return 0, nil, errTooLarge
	case packed.err != nil:
		return 0, nil, packed.err
	case err != nil:
		return 0, nil, errMalformed
	}
	spans, err = readSpans(buffer[:size], t.counter.Names)
	return tallyID(buffer[:size]), spans, err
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

// fill is like io.ReadFull, but an early end is no error, while a cut-off gzip stream still is.
func fill(buffer []byte, from io.Reader) (size int, err error) {
	for size < len(buffer) && err == nil {
		var n int
		n, err = from.Read(buffer[size:])
		size += n
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return size, err
}
