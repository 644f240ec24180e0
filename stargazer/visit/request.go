package visit

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const maxHeaderBytes = 64 << 10

// answer is how a request ended, or the last of a chain of redirects.
type answer struct {
	url     *url.URL
	status  int // 0 for no answer
	header  http.Header
	failure failure // empty if the document was read
}

// requestTimer ends a request that takes too long.
type requestTimer struct {
	*time.Timer
	ends time.Time
}

// without runs a wait of our own, which does not count against the server's time.
func (t *requestTimer) without(wait func()) {
	left := time.Until(t.ends)
	t.Stop()
	wait()
	t.ends = time.Now().Add(left)
	t.Reset(left)
}

// request makes one GET on a connection of its own, and gives the body of a
// 2xx to read. It does without http.Transport, which repeats a request unasked
// when a reused connection breaks.
func (v *visit) request(ctx context.Context, target *url.URL, doc document, read func(io.Reader) error) answer {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	v.timer = &requestTimer{time.AfterFunc(v.config.RequestTimeout, cancel), time.Now().Add(v.config.RequestTimeout)}
	defer v.timer.Stop()
	got := answer{url: target}
	conn, address, err := v.guard.dial(ctx, v.plan.Addresses, v.config.RequestTimeout)
	if got.failure = v.ipVersions.explain(failureOf(err), address, v.guard.candidates(v.plan.Addresses)); err != nil {
		return got
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer conn.Close()
	// The whole visit stays with the machine whose robots.txt it obeys.
	v.plan.Addresses = []netip.Addr{address}

	response, err := v.roundTrip(conn, target, doc.accept) //nolint:bodyclose // the connection is closed instead
	if err == nil {
		got.status, got.header = response.StatusCode, response.Header
		if got.status/100 == 2 {
			err = readBody(response, doc.limit, read)
		}
	}
	if got.failure = failureOf(err); got.failure.temporary() && ctx.Err() != nil {
		got.failure = errTimeout
	}
	return got
}

func (v *visit) roundTrip(conn net.Conn, target *url.URL, accept string) (*http.Response, error) {
	secure := tls.Client(conn, &tls.Config{ServerName: target.Host, RootCAs: v.config.RootCAs, NextProtos: []string{"http/1.1"}})
	if err := secure.Handshake(); err != nil {
		if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
			return nil, errCertificate
		}
		return nil, errHandshake
	}
	request := &http.Request{Method: http.MethodGet, URL: target, Close: true, Header: http.Header{
		"User-Agent":      {v.config.UserAgent},
		"Accept":          {accept},
		"Accept-Encoding": {"gzip"},
	}}
	if request.Write(secure) != nil {
		return nil, errNotHTTP
	}
	if !v.arrived && v.plan.Arrived != nil {
		v.plan.Arrived()
	}
	v.arrived = true

	wire := &io.LimitedReader{R: secure, N: maxHeaderBytes}
	buffered := bufio.NewReader(wire)
	for {
		response, err := http.ReadResponse(buffered, request)
		if err != nil {
			return nil, errNotHTTP
		}
		if response.StatusCode >= http.StatusOK { // after any 103 Early Hints
			wire.N = math.MaxInt64
			return response, nil
		}
	}
}

// readBody leaves the body open: closing it would read it to its end.
func readBody(response *http.Response, limit int64, read func(io.Reader) error) error {
	body := response.Body
	switch strings.ToLower(response.Header.Get("Content-Encoding")) {
	case "", "identity", "none", "utf-8": // the last two are common slips
	case "gzip", "x-gzip":
		// Packed bytes are bounded too, since they may unpack to nothing.
		unpacked, err := gzip.NewReader(io.LimitReader(body, 2*limit))
		if err != nil {
			return errCutOff
		}
		body = unpacked
	default:
		return errEncoding
	}
	limited := &limitedBody{r: http.MaxBytesReader(nil, body, limit)}
	err := read(limited)
	if err != nil && limited.failure != "" {
		return limited.failure
	}
	return err
}

// limitedBody remembers why a body ended early, which a parser may not pass on.
type limitedBody struct {
	r       io.Reader
	failure failure
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	b.failure = errCutOff
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		b.failure = errTooLarge
	}
	return n, b.failure
}

// failureOf turns an error into a failure. One that is not a failure yet came from a parser.
func failureOf(err error) failure {
	if known, ok := errors.AsType[failure](err); ok || err == nil {
		return known
	}
	return errWrongDocument
}
