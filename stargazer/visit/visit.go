package visit

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"

	"example.org/stargazer/stargazer"
)

// visit is the state of one visit.
type visit struct {
	*Visitor
	// ask makes one request: over the network, or in a rehearsal to a stand-in.
	ask     func(context.Context, *url.URL, document, func(io.Reader) error) answer
	plan    stargazer.Plan
	report  stargazer.Report
	paths   []string // of the report's steps, with their install folders
	robots  Robots   // no rules until robots.txt is read
	arrived bool
	reached netip.Addr

	described  bool
	header     http.Header // of the answer that described the server
	noNodeInfo bool        // none at all, as opposed to none that could be read
}

// ending is how a visit ends. A stage returns nil to let the visit go on.
type ending struct {
	outcome stargazer.Outcome
	reason  string
}

var (
	interrupted = &ending{stargazer.Interrupted, string(errInterrupted)}
	private     = &ending{stargazer.KeptOut, "The server says that it is private, or does not federate."}
)

func (v *visit) run(ctx context.Context) *ending {
	for _, stage := range []func(context.Context) *ending{v.readRobots, v.readNodeInfo, v.readInstance, v.readPeers} {
		if ending := stage(ctx); ending != nil {
			return v.located(ending)
		}
	}
	return v.located(&ending{outcome: stargazer.Described})
}

func (v *visit) located(e *ending) *ending {
	if e.outcome == stargazer.Described && v.config.Locate != nil {
		v.report.Location = v.config.Locate(v.reached, v.header)
	}
	return e
}

// end writes the report. Only a described server keeps what was read of it.
func (v *visit) end(e *ending) stargazer.Report {
	report := v.report
	if e.outcome != stargazer.Described {
		report = stargazer.Report{
			Host: report.Host, Steps: report.Steps, Memory: report.Memory, NoHistory: report.NoHistory, RetryAfter: report.RetryAfter,
		}
	}
	if e.outcome == stargazer.PointsElsewhere {
		report.PointsTo = v.report.PointsTo
	}
	report.Outcome, report.Reason = e.outcome, e.reason
	return report
}

// endsVisit covers the troubles after which no further request is made.
func (v *visit) endsVisit(subject string, why trouble) *ending {
	switch {
	case why == errInterrupted:
		return interrupted
	case why != errElsewhere && why != errSlowDown:
		return nil
	case v.described:
		return because(stargazer.Described, subject, why)
	case why == errElsewhere:
		return because(stargazer.PointsElsewhere, subject, why)
	}
	return because(stargazer.Failed, subject, why)
}

func because(outcome stargazer.Outcome, subject string, why trouble) *ending {
	return &ending{outcome, subject + ": " + string(why)}
}

func (v *visit) readRobots(ctx context.Context) *ending {
	const subject = "robots.txt"
	var text []byte
	got := v.fetch(ctx, v.urlOf(stargazer.RobotsPath), robotsFile, func(body io.Reader) (err error) {
		if text, err = io.ReadAll(body); errors.Is(err, errTooLarge) {
			return nil
		}
		return err
	})
	if got.status != 0 {
		v.report.Memory.RobotsRefused = got.trouble == errDenied
	}
	switch why := got.trouble; {
	case got.status == http.StatusGone:
		return &ending{stargazer.Ended, "robots.txt says that the server is gone for good."}
	case why == "", why == errMissing, why == errHomePage:
		// A site that sends unknown paths to its home page has no robots.txt.
		// Any other redirect that we do not follow may hide rules.
		v.robots = ReadRobots(text)
		// A bot wall answers with a page, or with an empty 202, whatever the file behind it says.
		if v.robots.WebPage || why == errHomePage || got.status == http.StatusAccepted && len(text) == 0 {
			if v.plan.Wishes.OptedOut {
				return &ending{stargazer.KeptOut, "robots.txt gave a web page, which does not end an opt-out."}
			}
			v.report.NoHistory = v.plan.Wishes.NoHistory
		}
		return v.obey(v.plan.Memory.BarredPath)
	case why == errInterrupted, why == errElsewhere:
		return v.endsVisit(subject, why)
	case why == errDenied && v.plan.Memory.RobotsRefused:
		return &ending{stargazer.KeptOut, "robots.txt was refused to us twice running."}
	case v.arrived:
		return because(stargazer.RobotsUnread, subject, why)
	case why == errNoAddress:
		return &ending{stargazer.NoSuchName, string(why)}
	case why == errNoIPv6, why == errNoIPv4:
		return &ending{stargazer.BeyondReach, string(why)}
	case why == errNoAnswer:
		return &ending{stargazer.Unreachable, string(why)}
	default:
		return &ending{stargazer.Failed, string(why)}
	}
}

// obey applies robots.txt to NodeInfo, at the well-known path and the linked one.
func (v *visit) obey(linkedPath string) *ending {
	verdict := v.robots.Judge(linkedPath)
	v.report.NoHistory = v.report.NoHistory || verdict.NoHistory
	v.report.Memory.BarredPath = ""
	if linkedPath != "" && !v.robots.Allows(linkedPath) {
		v.report.Memory.BarredPath = linkedPath
	}
	if verdict.Outcome == "" {
		return nil
	}
	if path := verdict.BarredPath; path != "" && !v.noted(path) {
		v.note(path, nodeInfoDocument, 0)
		v.conclude(answer{}, errBarred)
	}
	return &ending{verdict.Outcome, verdict.Reason}
}
