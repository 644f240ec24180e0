// Package visit makes one polite visit to one server: robots.txt first, then a
// few documents, one request at a time, through a guarded dialler.
//
// Start with visit.go, which has the stages of a visit. Every request passes
// through fetch.go, and every connection through dial.go.
package visit

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/net/http/httpguts"

	"example.org/stargazer/stargazer"
)

// Config sets up a Visitor. Only UserAgent is needed; the zero value of every
// other field is the safe one.
type Config struct {
	UserAgent string
	// Lab, if set, is the only network that is dialled, and makes .test names
	// count. It must be wholly loopback or private.
	Lab            netip.Prefix
	LabPort        int             // with Lab, dialled in place of 443
	Resolver       netip.AddrPort  // by default the system's DNS servers
	RootCAs        *x509.CertPool  // by default the system's
	Clock          stargazer.Clock // waits out Crawl-delay
	RequestTimeout time.Duration   // by default stargazer.RequestTimeout
	// Locate, if set, is given the address really reached and the headers of
	// the answer that described the server.
	Locate func(netip.Addr, http.Header) stargazer.Location
}

// Visitor visits servers. It is safe for concurrent use.
type Visitor struct {
	config     Config
	names      stargazer.Names
	guard      guard
	resolver   *net.Resolver
	ipVersions ipVersions
}

// New checks the configuration. It contacts nobody.
func New(config Config) (*Visitor, error) {
	if config.UserAgent == "" || !httpguts.ValidHeaderFieldValue(config.UserAgent) {
		return nil, errors.New("the User-Agent must be one line of text, and not empty")
	}
	if config.RequestTimeout < 0 {
		return nil, errors.New("the request timeout is negative")
	}
	guard, err := newGuard(config.Lab, config.LabPort)
	if err != nil {
		return nil, err
	}
	config.RequestTimeout = cmp.Or(config.RequestTimeout, stargazer.RequestTimeout)
	config.Clock = cmp.Or[stargazer.Clock](config.Clock, stargazer.SystemClock{})
	return &Visitor{
		config:   config,
		names:    stargazer.Names{Lab: config.Lab.IsValid()},
		guard:    guard,
		resolver: newResolver(config.Resolver),
	}, nil
}

// Visit carries out the plan. Whatever the server does is an outcome in the
// report, never an error. It dials the plan's addresses and looks nothing up.
func (v *Visitor) Visit(ctx context.Context, plan stargazer.Plan) (report stargazer.Report) {
	this := &visit{Visitor: v, plan: plan, report: stargazer.Report{Host: plan.Host, Memory: plan.Memory}}
	this.ask = this.request
	defer func() {
		// The panic's value may quote the document, so it is dropped.
		if recover() != nil {
			report = this.finish(&result{outcome: stargazer.Failed, reason: "A fault of ours ended the visit."})
		}
	}()
	end := this.run(ctx)
	if ctx.Err() != nil && end.outcome != stargazer.KeptOut && end.outcome != stargazer.KeptOutByName {
		end = interrupted
	}
	return this.finish(end)
}
