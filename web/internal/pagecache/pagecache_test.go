package pagecache

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/web/internal/request"
)

func answerOf(status int, body string) *Answer {
	return Record(func(w http.ResponseWriter) { request.Send(w, status, "text/plain", []byte(body)) })
}

func TestAnAnswerIsSentInTheFormThatWasAskedFor(t *testing.T) {
	a := answerOf(http.StatusOK, "stars")
	send := func(header, value string) *httptest.ResponseRecorder {
		got, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header.Set(header, value)
		a.ServeHTTP(got, r)
		return got
	}
	plain, zipped := send("If-None-Match", `"other"`), send("Accept-Encoding", "br, gzip")
	unzipped, err := gzip.NewReader(zipped.Body)
	if err != nil {
		t.Fatal(err)
	}
	if body, _ := io.ReadAll(unzipped); string(body) != "stars" || plain.Body.String() != "stars" || plain.Header().Get("Content-Encoding") != "" {
		t.Errorf("%q and %q", body, plain.Body)
	}
	for _, refusal := range []string{"gzip;q=0", "deflate", "br, gzip; q=0.0"} {
		if got := send("Accept-Encoding", refusal); got.Body.String() != "stars" || got.Header().Get("Content-Encoding") != "" {
			t.Errorf("%s got %q", refusal, got.Body)
		}
	}
	if got := send("If-None-Match", `"other", `+plain.Header().Get("ETag")); got.Code != http.StatusNotModified || got.Body.Len() > 0 {
		t.Errorf("a reader that holds it got %d", got.Code)
	}
}

func still(context.Context) (store.Moment, error) {
	return store.Moment{Steady: time.Duration(time.Now().UnixNano())}, nil
}

func atOnce(work func()) error { work(); return nil }

func TestNobodyWaitsForAReaderThatIsStillInLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, built := NewCache(still, time.Hour), 0
		build := func() *Answer { built++; return answerOf(http.StatusOK, "stars") }
		go func() {
			_, _ = c.Get(t.Context(), "/", func(work func()) error { time.Sleep(time.Second); return atOnce(work) }, build)
		}()
		synctest.Wait()
		start := time.Now()
		if _, err := c.Get(t.Context(), "/", atOnce, build); err != nil || time.Since(start) > 0 {
			t.Errorf("waited %s: %v", time.Since(start), err)
		}
		time.Sleep(time.Minute)
		if synctest.Wait(); built != 1 {
			t.Errorf("built %d times", built)
		}
	})
}

func TestACrowdCostsOneAnswerUnlessThatFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := NewCache(still, time.Minute)
		var built, served atomic.Int64
		for range 50 {
			go func() {
				a, _ := c.Get(t.Context(), "/", atOnce, func() *Answer {
					if time.Sleep(time.Second); built.Add(1) == 1 {
						return answerOf(http.StatusTooManyRequests, "only for the one who asked")
					}
					return answerOf(http.StatusOK, "stars")
				})
				if a.status == http.StatusOK {
					served.Add(1)
				}
			}()
		}
		if time.Sleep(10 * time.Second); built.Load() != 2 || served.Load() != 49 {
			t.Errorf("built %d, served %d", built.Load(), served.Load())
		}
	})
}

func TestAWalkNeitherGrowsTheCacheNorEvictsWhatIsPopular(t *testing.T) {
	c, front, large := NewCache(still, time.Hour), answerOf(http.StatusOK, "front"), answerOf(http.StatusOK, strings.Repeat("x", 1<<20))
	for i := range 200 {
		if i < 2 || i == 199 {
			_, _ = c.Get(t.Context(), "/", atOnce, func() *Answer {
				if i > 0 {
					t.Errorf("the front page was built again at step %d", i)
				}
				return front
			})
		}
		_, _ = c.Get(t.Context(), fmt.Sprint("/", i), atOnce, func() *Answer { return large })
	}
	if len(c.entries) > cacheBytes>>20+1 {
		t.Errorf("%d answers of 1 MiB are held", len(c.entries))
	}
}
