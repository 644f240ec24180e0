package exchange

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// A sender has patience for each stepBytes of its body.
	patience  = 30 * time.Second
	stepBytes = 128 << 10
	// smallBodyBytes is how much of a body is read without reserving shared memory. The connection itself costs about as much.
	smallBodyBytes = 16 << 10
	// longestWait is how long a request of events or traces waits for room.
	longestWait = 2 * time.Minute
)

// withDeadline returns a copy of a request whose body must keep arriving, from now on.
// It is a copy, since net/http goes on using the body of its own.
func withDeadline(w http.ResponseWriter, r *http.Request) *http.Request {
	r = r.WithContext(r.Context())
	if r.ContentLength != 0 { // With no body, a deadline would cancel the request.
		body := &timedBody{ReadCloser: r.Body, connection: http.NewResponseController(w)}
		body.extend()
		r.Body = body
	}
	return r
}

// timedBody extends its connection's read deadline after each stepBytes.
type timedBody struct {
	io.ReadCloser
	connection *http.ResponseController
	sinceStep  int
}

func (b *timedBody) extend() {
	b.sinceStep = 0
	_ = b.connection.SetReadDeadline(time.Now().Add(patience)) // Only a real connection has one.
}

func (b *timedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.sinceStep += n; b.sinceStep >= stepBytes && err == nil {
		b.extend()
	}
	return n, err
}

// awaitRoom takes room for a request whose body waits unread.
func awaitRoom(r *http.Request, room *semaphore.Weighted, size int64) error {
	ctx, cancel := context.WithTimeout(r.Context(), longestWait)
	defer cancel()
	return room.Acquire(ctx, size)
}

// readSmall reads the start of a body, unless the body is known to be large, and reports whether that was all of it.
func readSmall(r *http.Request) (head []byte, whole bool, err error) {
	if r.ContentLength > smallBodyBytes {
		return nil, false, nil
	}
	return readOn(nil, r.Body, lengthOr(r, smallBodyBytes))
}

// readOn reads on until a body ends, or is known to be longer than the limit.
func readOn(head []byte, body io.Reader, limit int64) (read []byte, whole bool, err error) {
	buffer := bytes.NewBuffer(append(make([]byte, 0, limit+bytes.MinRead), head...))
	_, err = buffer.ReadFrom(io.LimitReader(body, limit+1-int64(len(head))))
	return buffer.Bytes(), err == nil && int64(buffer.Len()) <= limit, err
}

// lengthOr returns the length of a request's body, or the limit if it is unknown.
func lengthOr(r *http.Request, limit int64) int64 {
	if r.ContentLength < 0 {
		return limit
	}
	return r.ContentLength
}

// failureKeeper tells a connection that failed from a body that is malformed.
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
