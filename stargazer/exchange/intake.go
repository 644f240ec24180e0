package exchange

import (
	"container/list"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

// A sender must keep up: each stride of its body has to arrive within patience,
// or sooner while it holds room that others wait for. Only the time
// spent waiting for the sender counts.
const (
	strideBytes = 128 << 10
	patience    = 30 * time.Second
)

// smallBodyBytes is how much of a body is read before it needs room. The
// connection itself costs about as much.
const smallBodyBytes = 16 << 10

var errCutOff = errors.New("the request was cut off to make room for others")

// intake bounds the memory that the bodies of concurrent requests take. A request
// reserves room before it reads much, and waits with its body unread if there is none.
type intake struct {
	// mostArriving bounds the requests that are being read or wait for room. One more cuts off the oldest.
	mostArriving int
	// busyPatience takes the place of patience for a sender whose room is wanted.
	busyPatience time.Duration

	mu         sync.Mutex // also guards the fields of each arrival
	free       int64
	arriving   list.List // of *arrival, oldest first
	waiting    list.List // those of them that wait for room
	newestNext bool
}

// arrival is a request's body on its way in.
type arrival struct {
	intake  *intake
	body    io.ReadCloser
	control *http.ResponseController

	inArriving, inWaiting *list.Element
	wanted, held          int64
	answered              chan struct{} // closed when the wait for room ends
	whole, cut            bool

	paceCheck    *time.Timer
	strideRead   int
	strideWaited time.Duration
	readingSince time.Time // zero between reads
}

// admit starts to watch a request's body. Call leave once its bytes are no longer needed.
func (in *intake) admit(w http.ResponseWriter, r *http.Request) *arrival {
	a := &arrival{intake: in, body: r.Body, control: http.NewResponseController(w), whole: r.ContentLength == 0}
	in.mu.Lock()
	defer in.mu.Unlock()
	a.setDeadline(time.Now().Add(patience)) // net/http reads a body that the handler leaves unread
	if !a.whole {
		a.enlist()
	}
	return a
}

func (a *arrival) enlist() {
	in := a.intake
	if a.inArriving = in.arriving.PushBack(a); in.arriving.Len() > in.mostArriving {
		in.arriving.Front().Value.(*arrival).cutOff()
	}
}

func (a *arrival) unlist() {
	if a.inArriving != nil {
		a.intake.arriving.Remove(a.inArriving)
		a.inArriving = nil
	}
}

// setDeadline leaves a finished body alone, since a deadline would then cancel its request.
func (a *arrival) setDeadline(at time.Time) {
	if !a.whole {
		_ = a.control.SetReadDeadline(at) // only a real connection has one
	}
}

func (a *arrival) cutOff() {
	a.cut = true
	a.unlist()
	a.setDeadline(time.Unix(1, 0))
	if a.inWaiting != nil {
		a.stopWaiting()
		a.intake.share()
	}
}

func (a *arrival) stopWaiting() {
	a.intake.waiting.Remove(a.inWaiting)
	a.inWaiting = nil
	close(a.answered)
}

// reserve waits for room. It may be called once.
func (a *arrival) reserve(size int64) error {
	in := a.intake
	in.mu.Lock()
	if a.cut {
		in.mu.Unlock()
		return errCutOff
	}
	a.wanted, a.answered, a.inWaiting = size, make(chan struct{}), in.waiting.PushBack(a)
	if a.inArriving == nil {
		a.enlist()
	}
	in.share()
	in.mu.Unlock()

	<-a.answered
	in.mu.Lock()
	defer in.mu.Unlock()
	if a.cut {
		return errCutOff
	}
	if a.whole {
		a.unlist()
	} else {
		a.paceCheck = time.AfterFunc(in.busyPatience, a.checkPace)
	}
	return nil
}

// share gives room to the oldest and the newest request in turn. So nobody waits
// for ever, and a newcomer does not wait behind a whole queue of stalled senders.
func (in *intake) share() {
	for in.waiting.Len() > 0 {
		next := in.waiting.Front()
		if in.newestNext {
			next = in.waiting.Back()
		}
		a := next.Value.(*arrival)
		if a.wanted > in.free {
			return
		}
		in.free, a.held, in.newestNext = in.free-a.wanted, a.wanted, !in.newestNext
		a.stopWaiting()
	}
}

// checkPace cuts off a slow sender whose room is wanted. It repeats until the body has arrived.
func (a *arrival) checkPace() {
	a.intake.mu.Lock()
	defer a.intake.mu.Unlock()
	switch {
	case a.inArriving == nil:
	case a.intake.waiting.Len() > 0 && !a.readingSince.IsZero() && a.strideWaited+time.Since(a.readingSince) >= a.intake.busyPatience:
		a.cutOff()
	default:
		a.paceCheck.Reset(a.intake.busyPatience / 4)
	}
}

func (a *arrival) Read(p []byte) (int, error) {
	a.intake.mu.Lock()
	if a.cut {
		a.intake.mu.Unlock()
		return 0, errCutOff
	}
	a.readingSince = time.Now()
	if a.inArriving != nil { // else the connection may already serve another request
		a.setDeadline(a.readingSince.Add(patience - a.strideWaited))
	}
	a.intake.mu.Unlock()

	n, err := a.body.Read(p)

	a.intake.mu.Lock()
	defer a.intake.mu.Unlock()
	a.strideRead, a.strideWaited, a.readingSince = a.strideRead+n, a.strideWaited+time.Since(a.readingSince), time.Time{}
	if a.strideRead >= strideBytes {
		a.strideRead, a.strideWaited = 0, 0
	}
	if errors.Is(err, io.EOF) {
		a.whole = true
		a.unlist()
	}
	return n, err
}

func (a *arrival) Close() error { return a.body.Close() }

// readSmall reads the start of a body of the given length, which is -1 if unknown,
// and reports whether that was all of it.
func (a *arrival) readSmall(length int64) (head []byte, whole bool, err error) {
	if length > smallBodyBytes {
		return nil, false, nil
	}
	if length < 0 {
		length = smallBodyBytes
	}
	return a.readOn(make([]byte, 0, length+1))
}

// lengthOr returns the length of a request's body, or the limit if it is unknown.
func lengthOr(r *http.Request, limit int64) int64 {
	if r.ContentLength < 0 {
		return limit
	}
	return r.ContentLength
}

// readOn appends to a buffer until it is full or the body ends.
func (a *arrival) readOn(buffer []byte) (longer []byte, whole bool, err error) {
	n, err := fill(buffer[len(buffer):cap(buffer)], a)
	buffer = buffer[:len(buffer)+n]
	return buffer, err == nil && len(buffer) < cap(buffer), err
}

// leave gives the room back.
func (a *arrival) leave() {
	in := a.intake
	in.mu.Lock()
	defer in.mu.Unlock()
	a.unlist()
	if a.paceCheck != nil { // or it would keep the finished request in memory
		a.paceCheck.Stop()
	}
	in.free, a.held = in.free+a.held, 0
	in.share()
}
