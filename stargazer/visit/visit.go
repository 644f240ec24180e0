package visit

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"example.org/stargazer/stargazer"
)

// visit is the state of one visit.
type visit struct {
	*Visitor
	// ask makes one request: over the network, or in a rehearsal to a stand-in.
	ask     func(context.Context, *url.URL, document, func(io.Reader) error) answer
	plan    stargazer.Plan
	report  stargazer.Report
	paths   []string      // of the report's steps, with their install folders
	robots  robotsText    // no rules until robots.txt is read
	timer   *requestTimer // of the request under way
	arrived bool

	described  bool
	noNodeInfo bool // none at all, as opposed to none that could be read
}

// result is how a visit ends. A stage returns nil to let the visit go on.
type result struct {
	outcome stargazer.Outcome
	reason  string
	fault   stargazer.DownReason
}

var (
	interrupted = &result{outcome: stargazer.Interrupted, reason: string(errInterrupted)}
	private     = &result{outcome: stargazer.KeptOut, reason: "The server says that it is private, or does not federate."}
)

func (v *visit) run(ctx context.Context) *result {
	for _, stage := range []func(context.Context) *result{v.readRobots, v.readNodeInfo, v.readInstance, v.readPeers} {
		if end := stage(ctx); end != nil {
			return end
		}
	}
	return &result{outcome: stargazer.Described}
}

// finish writes the report. Only a described server keeps what was read of it.
func (v *visit) finish(e *result) stargazer.Report {
	report := v.report
	if e.outcome != stargazer.Described {
		report = stargazer.Report{
			Host: report.Host, Steps: report.Steps, Memory: report.Memory, NoHistory: report.NoHistory, RetryAfter: report.RetryAfter,
			BanLifted: report.BanLifted, Fault: e.fault,
		}
	}
	if e.outcome == stargazer.PointsElsewhere {
		report.PointsTo = v.report.PointsTo
	}
	report.Outcome, report.Reason = e.outcome, e.reason
	return report
}

// endsVisit returns the visit's result if no request may follow the failure, or else nil.
func (v *visit) endsVisit(subject string, why failure) *result {
	switch {
	case why == errInterrupted:
		return interrupted
	case why != errElsewhere && why != errSlowDown && why != errComeBackLater:
		return nil
	case v.described:
		return resultOf(stargazer.Described, subject, why)
	case why == errElsewhere:
		return resultOf(stargazer.PointsElsewhere, subject, why)
	}
	return resultOf(stargazer.Failed, subject, why)
}

func goneBy(subject string) *result {
	return &result{outcome: stargazer.Ended, reason: subject + " says that the server is gone for good."}
}

func resultOf(outcome stargazer.Outcome, subject string, why failure) *result {
	return &result{outcome, subject + ": " + string(why), faults[why]}
}

func (v *visit) readRobots(ctx context.Context) *result {
	const subject = "robots.txt"
	got := v.fetch(ctx, v.urlOf(stargazer.RobotsPath), robotsFile, v.robots.readFrom)
	if got.status != 0 {
		v.report.Memory.RobotsRefused = got.failure == errDenied
	}
	switch why := got.failure; {
	case got.status == http.StatusGone:
		return goneBy(subject)
	case why == "", why == errMissing, why == errHomePage:
		// A site that sends unknown paths to its home page has no robots.txt.
		// Any other redirect that we do not follow may hide rules.
		result := v.obey(v.plan.Memory.BarredPath)
		if result != nil || !v.robots.WebPage && why != errHomePage && !emptyChallenge(got, len(v.robots.text)) {
			v.report.BanLifted = result == nil && v.plan.Wishes.OptedOut
			return result
		}
		// A bot wall may be hiding the real file, so the server's earlier wishes stand.
		v.report.NoHistory, v.report.Memory.BarredPath = v.report.NoHistory || v.plan.Wishes.NoHistory, v.plan.Memory.BarredPath
		if v.plan.Wishes.OptedOut {
			return walledOut
		}
		return nil
	case why == errInterrupted, why == errElsewhere:
		return v.endsVisit(subject, why)
	case why == errDenied && v.plan.Memory.RobotsRefused:
		return &result{outcome: stargazer.KeptOut, reason: "robots.txt was refused to us twice running."}
	case v.arrived:
		return resultOf(stargazer.RobotsUnread, subject, why)
	case why == errNoAddress:
		return &result{outcome: stargazer.NoSuchName, reason: string(why)}
	case why == errNoIPv6, why == errNoIPv4:
		return &result{outcome: stargazer.BeyondReach, reason: string(why)}
	case why == errNoAnswer:
		return &result{outcome: stargazer.Unreachable, reason: string(why)}
	default:
		return &result{stargazer.Failed, string(why), faults[why]}
	}
}

var walledOut = &result{outcome: stargazer.KeptOut, reason: "robots.txt gave a web page, which does not end an opt-out."}

// emptyChallenge reports whether an answer with no body is a bot wall's rather than an empty file.
func emptyChallenge(got answer, size int) bool {
	return size == 0 && got.failure == "" && (got.status == http.StatusAccepted || strings.Contains(got.header.Get("Content-Type"), "html"))
}

// obey applies robots.txt to NodeInfo, at the well-known path and the linked one.
func (v *visit) obey(linkedPath string) *result {
	verdict := v.robots.Judge(linkedPath)
	v.report.NoHistory = v.report.NoHistory || verdict.NoHistory
	v.report.Memory.BarredPath = ""
	if linkedPath != "" && !v.robots.Allows(linkedPath) {
		v.report.Memory.BarredPath = linkedPath
	}
	if verdict.Outcome == "" {
		return nil
	}
	if path := verdict.BarredPath; path != "" && !v.hasStep(path) {
		v.addStep(path, nodeInfoDocument, 0)
		v.endFetch(answer{}, errBarred)
	}
	return &result{outcome: verdict.Outcome, reason: verdict.Reason}
}
