package exchange

import (
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const busyPatience = time.Second

// pipeWriter gives a handler's deadlines to a pipe.
type pipeWriter struct {
	http.ResponseWriter
	conn net.Conn
}

func (w pipeWriter) SetReadDeadline(at time.Time) error { return w.conn.SetReadDeadline(at) }

// sent is a request under test. Its fields are final once done is closed.
type sent struct {
	took time.Duration
	err  error
	done chan struct{}
}

// sendTo has a body read under one unit of room. It comes in pieces, each after a pause.
func sendTo(t *testing.T, in *intake, pieces, pieceBytes int, pause time.Duration) *sent {
	theirs, ours := net.Pipe()
	s, start := &sent{done: make(chan struct{})}, time.Now()
	var sending sync.WaitGroup
	t.Cleanup(sending.Wait)
	sending.Go(func() {
		defer theirs.Close()
		for range pieces {
			time.Sleep(pause)
			if _, err := theirs.Write(make([]byte, pieceBytes)); err != nil {
				return
			}
		}
	})
	go func() {
		defer close(s.done)
		defer ours.Close()
		a := in.admit(pipeWriter{conn: ours}, &http.Request{Body: ours, ContentLength: -1})
		defer a.leave()
		if s.err = a.reserve(1); s.err == nil {
			_, s.err = io.Copy(io.Discard, a)
		}
		s.took = time.Since(start)
	}()
	synctest.Wait()
	return s
}

func (s *sent) expect(t *testing.T, whole bool, least, most time.Duration) {
	t.Helper()
	if <-s.done; (s.err == nil) != whole || s.took < least || s.took > most {
		t.Errorf("ended after %s with %v; want whole %t after %s to %s", s.took, s.err, whole, least, most)
	}
}

func TestASenderAloneMustKeepASlowPace(t *testing.T) {
	for name, c := range map[string]struct {
		pieces, pieceBytes int
		pause, took        time.Duration
		whole              bool
	}{
		"stalled":  {1, 1, time.Hour, patience, false},
		"dripping": {1000, 1, time.Second, patience, false},
		"slow":     {10, strideBytes, 20 * time.Second, 200 * time.Second, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				sendTo(t, &intake{busyPatience: busyPatience, free: 1, mostArriving: 9}, c.pieces, c.pieceBytes, c.pause).expect(t, c.whole, c.took, c.took)
			})
		})
	}
}

func TestSteadySendersTakeTurnsAndNoneIsCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := &intake{busyPatience: busyPatience, free: 1, mostArriving: 9}
		first, second := sendTo(t, in, 10, strideBytes, busyPatience/2), sendTo(t, in, 1, 1, 0)
		first.expect(t, true, 5*busyPatience, 5*busyPatience)
		second.expect(t, true, 5*busyPatience, 5*busyPatience)
	})
}

func TestANewcomerDoesNotWaitBehindAQueueOfDrippingSenders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := &intake{busyPatience: busyPatience, free: 1, mostArriving: 99}
		var dripping []*sent
		for range 20 {
			dripping = append(dripping, sendTo(t, in, 1000, 1, busyPatience/10))
		}
		sendTo(t, in, 1, 1, 0).expect(t, true, busyPatience, 3*busyPatience)
		for _, s := range dripping {
			s.expect(t, false, busyPatience, 2*patience)
		}
		if in.free != 1 || in.arriving.Len()+in.waiting.Len() != 0 {
			t.Errorf("%d free, %d arriving, %d waiting", in.free, in.arriving.Len(), in.waiting.Len())
		}
	})
}

func TestOneSenderTooManyCutsOffTheOldest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := &intake{busyPatience: busyPatience, free: 9, mostArriving: 2}
		oldest, next := sendTo(t, in, 1, 1, time.Second), sendTo(t, in, 1, 1, time.Second)
		sendTo(t, in, 1, 1, 0).expect(t, true, 0, 0)
		oldest.expect(t, false, 0, 0)
		next.expect(t, true, time.Second, time.Second)
	})
}
