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

	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/encoding/protowire"
)

// MaxTracesBytes is the largest request of traces, both packed and unpacked.
const MaxTracesBytes = 16 << 20

const (
	protobufType = "application/x-protobuf"
	// tracesAtOnce bounds memory: any further request waits with its body unread.
	tracesAtOnce = 2
)

var errTooLarge = fmt.Errorf("send at most %d MiB and %d spans a request: lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE, or a collector's send_batch_max_size", MaxTracesBytes>>20, maxSpans)

// Traces answers POST /v1/traces, OTLP over HTTP, and counts the outbound deliveries
// in it. With no token it is off. The handler bounds the memory of all its
// requests, so make only one. Spans name people, so none is ever logged or quoted.
func (c *Counter) Traces(token string) http.Handler {
	return &receiver{c, token, semaphore.NewWeighted(tracesAtOnce)}
}

type receiver struct {
	counter *Counter
	token   string
	room    *semaphore.Weighted // in requests
}

// ServeHTTP answers a success with 200 and no body, since older Ruby exporters take
// any other 2xx for a failure. An error's body is a google.rpc.Status.
func (t *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, message := t.take(w, withDeadline(w, r))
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
	case !t.counter.admits(r, t.token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		return http.StatusUnauthorized, "set OTEL_EXPORTER_OTLP_HEADERS to Authorization=Bearer%20TOKEN"
	case mediaType != protobufType:
		return http.StatusUnsupportedMediaType, "send " + protobufType + ": set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf"
	case encoding != "" && encoding != "identity" && encoding != "gzip":
		return http.StatusUnsupportedMediaType, "compress with gzip or not at all"
	case r.ContentLength > MaxTracesBytes:
		return http.StatusRequestEntityTooLarge, errTooLarge.Error()
	}
	if awaitRoom(r, t.room, 1) != nil {
		return http.StatusServiceUnavailable, "busy: send the request again"
	}
	defer t.room.Release(1)
	r = withDeadline(w, r) // The wait for room must not count against the sender.
	spans, err := t.read(w, r, encoding == "gzip")
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, errMalformed):
		return http.StatusBadRequest, err.Error()
	case err != nil: // an exporter would drop the batch after a 400
		return http.StatusServiceUnavailable, "the request broke off: send it again"
	}
	if err := t.counter.countSpans(r.Context(), spans); err != nil {
		t.counter.Log.Error("traced deliveries were not stored", "error", err)
		return http.StatusServiceUnavailable, "the database failed: send the request again"
	}
	return http.StatusOK, ""
}

func (t *receiver) read(w http.ResponseWriter, r *http.Request, gzipped bool) (spans *spanBatch, err error) {
	packed := &failureKeeper{Reader: http.MaxBytesReader(w, r.Body, MaxTracesBytes)}
	var body io.Reader = packed
	if gzipped {
		body, err = gzip.NewReader(packed)
	}
	var request []byte
	if err == nil {
		request, err = io.ReadAll(io.LimitReader(body, MaxTracesBytes+1))
	}
	_, over := errors.AsType[*http.MaxBytesError](packed.err)
	switch {
	case over || len(request) > MaxTracesBytes:
		return nil, errTooLarge
	case packed.err != nil:
		return nil, packed.err
	case err != nil:
		return nil, errMalformed
	}
	return readSpans(request, t.counter.Names)
}

// tallyID is never 0, which would mean no id.
func tallyID(content []byte) int64 {
	sum := sha256.Sum256(content)
	return int64(binary.BigEndian.Uint64(sum[:]) | 1)
}
