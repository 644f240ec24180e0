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
	// patience is how long a sender has for its body, and for each further MiB of it.
	patience = 30 * time.Second
	// smallBodyBytes is how much of a body is read without taking room. The connection itself costs about as much.
	smallBodyBytes = 16 << 10
	// longestWait is how long a request of events or traces waits for room.
	longestWait = 2 * time.Minute
)

// setDeadline starts the time in which a request's body must arrive.
func setDeadline(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 { // With no body, a deadline would cancel the request.
		allowed := patience * time.Duration(1+min(max(r.ContentLength, 0)>>20, 1000))
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(allowed)) // Only a real connection has one.
	}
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
