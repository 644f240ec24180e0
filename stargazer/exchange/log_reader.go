package exchange

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"example.org/stargazer/stargazer"
)

const (
	// A line over longestLogLine is skipped, since a partner could choose where it is cut.
	longestLogLine = 16 << 10
	// While Stargazer is away, up to mostWaiting deliveries wait for up to longestDelay. Once the log has ended, they wait for lastWait.
	mostWaiting  = 100_000
	longestDelay = time.Hour
	lastWait     = time.Minute
	reportEvery  = time.Second
	mostAtOnce   = 10_000
	// puzzlingLines is how many lines may hold no delivery before the admin is told.
	puzzlingLines = 500
	puzzlingTime  = 10 * time.Minute
)

// LogReader reports the deliveries in a fediverse server's log to POST /events. It never stores or prints a line.
type LogReader struct {
	URL, Token string // of /events
	Clock      stargazer.Clock
	Log        *slog.Logger

	waiting        chan waitingEvent
	lines, dropped atomic.Int64
	program        atomic.Value // the first that was recognised
}

type waitingEvent struct {
	host   stargazer.Host
	status int
	readAt time.Duration // by the steady clock
}

// ErrNothingRecognised means that a log had lines, but none was about a delivery.
var ErrNothingRecognised = errors.New("no line is a delivery of GoToSocial or snac; GoToSocial must log at the level info, as text, and journalctl needs --output=cat")

// Run reads until the log or the context ends. Whatever happens to the reports, it keeps
// reading, since the server that writes the log would otherwise be blocked or killed.
func (r *LogReader) Run(ctx context.Context, log io.Reader) error {
	r.waiting = make(chan waitingEvent, mostWaiting)
	ended := make(chan error, 1)
	go func() { ended <- r.read(log) }() // A read from standard input cannot be cancelled, so it ends with the process.
	reports := logReports{LogReader: r, started: r.Clock.Steady()}
	for {
		select {
		case err := <-ended:
			return errors.Join(err, reports.finish(ctx, lastWait), r.puzzle())
		case <-ctx.Done():
			return reports.finish(context.WithoutCancel(ctx), stopTimeout)
		default:
			if reports.send(ctx); len(r.waiting) < mostAtOnce || reports.failure != "" {
				_ = r.Clock.Sleep(ctx, reportEvery)
			}
			reports.tell()
		}
	}
}

func (r *LogReader) puzzle() error {
	if r.program.Load() == nil && r.lines.Load() > 0 {
		return ErrNothingRecognised
	}
	return nil
}

func (r *LogReader) read(log io.Reader) error {
	lines := bufio.NewReaderSize(log, longestLogLine)
	for atStart := true; ; {
		line, cutOff, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read the log: %w", err)
		}
		if atStart && !cutOff {
			r.take(string(line))
		}
		atStart = !cutOff
	}
}

func (r *LogReader) take(line string) {
	program, event, counts := readLogLine(line, stargazer.Names{Lab: true}) // Stargazer decides whether .test names count.
	if program != "" {
		r.program.CompareAndSwap(nil, program)
	}
	if r.lines.Add(1); !counts {
		return
	}
	select {
	case r.waiting <- waitingEvent{event.Host, event.Status, r.Clock.Steady()}:
	default:
		r.dropped.Add(1)
	}
}
