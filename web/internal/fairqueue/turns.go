package fairqueue

import (
	"net/http"
)

// InTurns lets only so many streaming answers compute at once. Each gives up its
// turn whenever it writes, so a slow reader holds up nobody.
func InTurns(atOnce int, next http.Handler) http.Handler {
	turns := make(chan struct{}, atOnce)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turns <- struct{}{}
		defer func() { <-turns }()
		next.ServeHTTP(yielding{w, turns}, r)
	})
}

type yielding struct {
	http.ResponseWriter
	turns chan struct{}
}

func (y yielding) Write(p []byte) (int, error) {
	defer y.yield()()
	return y.ResponseWriter.Write(p)
}

func (y yielding) Flush() {
	defer y.yield()()
	_ = http.NewResponseController(y.ResponseWriter).Flush()
}

func (y yielding) yield() (resume func()) {
	<-y.turns
	return func() { y.turns <- struct{}{} }
}

func (y yielding) Unwrap() http.ResponseWriter { return y.ResponseWriter }
