package web

import (
	"context"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/partners"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/traffic"
)

const (
	openProblems = 6
	openNotices  = 4
	keptNotices  = 200
)

// desk is the admin's part of the private front page. Its problems are worked out
// from the present state, and its notices are only the record of what was told.
type desk struct {
	Verdict                string // one sentence on whether anything is wrong
	Problems, MoreProblems []notice.Finding
	Minor                  int64 // partners in trouble that are not among the problems
	Partners               int64

	Now, LastReceived time.Time
	Today             []todayFigure // none if no delivery is counted

	Notices, MoreNotices []notice.Notice
	Parts                []Part
	Missing              int64
	Directory            queue.DirectoryProgress
	CompleteAt           time.Time // of the first census
	Fresh                bool      // nothing has been described or counted yet
}

// todayFigure is one of today's numbers, beside that of a usual day.
type todayFigure struct {
	Label        string
	Today, Usual stargazer.Count
}

func (s *side) desk(ctx context.Context, crawl queue.CrawlState) (*desk, error) {
	table, err := s.partners.Table(ctx)
	if err != nil {
		return nil, err
	}
	webhook, err := s.config.Store.Webhook(ctx)
	if err != nil {
		return nil, err
	}
	counting := s.config.Tap || s.config.EventsOn
	state := notice.State{
		Partners: table.Partners, Crawl: crawl, Schedule: s.config.Store.Schedule(), Counting: counting, Tapping: s.config.Tap, Reporting: s.config.EventsOn,
	}
	problems := state.Problems()
	if s.config.Faults != nil {
		problems = append(setupProblems(s.config.Faults()), problems...)
	}
	if problem := webhook.Problem(crawl.Now); problem.Holds && s.config.Notifies {
		problems = append(problems, problem)
	}
	d := &desk{Now: table.At, LastReceived: table.Inbox.LastReceived, Partners: int64(len(table.Rows)), Minor: minorTroubles(table, problems)}
	d.Problems, d.MoreProblems = splitAt(problems, openProblems)
	counted := table.All != traffic.Trend{}
	if d.Verdict = state.Verdict(problems, d.Minor > 0); counting || counted {
		d.Today = todayOf(&table.All, s.config.Tap)
	}
	d.Fresh = !counted
	return d, s.addRecord(ctx, d)
}

func splitAt[T any](items []T, open int) (first, rest []T) {
	open = min(len(items), open)
	return items[:open], items[open:]
}

func minorTroubles(table *partners.Table, problems []notice.Finding) int64 {
	minor := table.States[traffic.FailingPartner] + table.States[traffic.RefusedPartner] + table.States[traffic.SilentPartner]
	for _, problem := range problems {
		if problem.Host != "" && problem.Kind != notice.SpamWave {
			minor--
		}
	}
	return minor
}

// setupProblems come before all others, which may only follow from them.
func setupProblems(faults exchange.Faults) (problems []notice.Finding) {
	add := func(holds bool, kind notice.Kind, words, advice string) {
		if holds {
			problems = append(problems, notice.Finding{Cause: notice.Cause{Kind: kind}, Words: words, Advice: advice})
		}
	}
	add(faults.Loop, notice.TapFails, "What the tap passes on comes back to it.", "--tap-upstream must be our server’s own port, not the reverse proxy’s.")
	add(faults.NoUpstream && !faults.Loop, notice.TapFails, "The tap could not pass the last delivery on, and answered 502 itself.",
		"Our server is down, or --tap-upstream is not its port.")
	add(faults.WrongToken, notice.WrongToken, "The last report to /events or /v1/traces was turned away, so it is not counted.",
		"Its sender needs the same STARGAZER_EVENTS_TOKEN as this service.")
	return problems
}

// todayOf leaves a direction unknown if nothing reports it.
func todayOf(all *traffic.Trend, tap bool) []todayFigure {
	month := all.Month()
	inbound, outbound, today := tap || month.Received+month.Refused > 0, month.Sent > 0, all.Today()
	usual, hasUsual := all.UsualDay()
	figure := func(label string, seen bool, today, usual int32) todayFigure {
		return todayFigure{label, stargazer.Count{N: int64(today), Known: seen}, stargazer.Count{N: int64(usual), Known: seen && hasUsual}}
	}
	return []todayFigure{
		figure("Received", inbound, today.Received, usual.Received), figure("Refused", inbound, today.Refused, usual.Refused),
		figure("Sent", outbound, today.Sent, usual.Sent), figure("Failed", outbound, today.Failed, usual.Failed),
	}
}

// addRecord adds the notices, the first census's progress and the set-up.
func (s *side) addRecord(ctx context.Context, d *desk) error {
	notices, err := s.config.Store.Notices(ctx, keptNotices)
	if err != nil {
		return err
	}
	d.Notices, d.MoreNotices = splitAt(notices, openNotices)
	if s.config.Crawl {
		if d.Directory, err = s.config.Store.DirectoryProgress(ctx); err != nil {
			return err
		}
		d.CompleteAt = d.Directory.CompleteAt(s.config.Store.Schedule(), d.Now)
	}
	d.Parts, err = s.Setup(ctx)
	for _, part := range d.Parts {
		if part.Missing {
			d.Missing++
		}
	}
	return err
}
