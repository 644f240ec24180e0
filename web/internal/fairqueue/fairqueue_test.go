package fairqueue

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.org/stargazer/web/internal/request"
)

func TestAGreedyClientWaitsBehindItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line := NewLine(1, 1)
		var refused atomic.Int64
		for range waitingEach + 7 {
			go func() {
				err := line.Do(t.Context(), "greedy", func() { time.Sleep(10 * time.Millisecond) })
				if refusal, ok := errors.AsType[*request.Refusal](err); ok && refusal.Status == http.StatusTooManyRequests {
					refused.Add(1)
				}
			}()
		}
		synctest.Wait()
		start := time.Now()
		if err := line.Do(t.Context(), "modest", func() {}); err != nil || time.Since(start) > 10*time.Millisecond {
			t.Errorf("another client waited %s: %v", time.Since(start), err)
		}
		time.Sleep(time.Minute)
		if synctest.Wait(); refused.Load() != 7 || len(line.clients) > 0 {
			t.Errorf("%d were refused, and %d clients are remembered", refused.Load(), len(line.clients))
		}
		go func() { _ = line.Do(t.Context(), "stuck", func() { <-t.Context().Done() }) }()
		synctest.Wait()
		err := line.Do(t.Context(), "modest", func() { t.Error("two ran at once") })
		if refusal, ok := errors.AsType[*request.Refusal](err); !ok || refusal.Status != http.StatusServiceUnavailable {
			t.Errorf("a full line gave %v", err)
		}
	})
}

func TestAStalledStreamGivesUpItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var computing atomic.Int64
		stream := InTurns(1, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if computing.Add(1) > 1 {
				t.Error("two compute at once")
			}
			time.Sleep(time.Second)
			computing.Add(-1)
			_, _ = w.Write([]byte("rows"))
		}))
		go stream.ServeHTTP(stalled{httptest.NewRecorder(), t.Context()}, nil)
		synctest.Wait()
		got := httptest.NewRecorder()
		if stream.ServeHTTP(got, nil); !bytes.Equal(got.Body.Bytes(), []byte("rows")) {
			t.Errorf("got %q", got.Body)
		}
	})
}

// stalled is a reader that reads nothing.
type stalled struct {
	http.ResponseWriter
	ctx context.Context
}

func (s stalled) Write([]byte) (int, error) { <-s.ctx.Done(); return 0, s.ctx.Err() }
