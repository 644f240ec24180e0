package exchange

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// longestWait outlasts an exporter's retries, which take about half a minute.
	longestWait = 2 * time.Minute
	maxWaiting  = 20_000
	// overdueAtOnce bounds the transactions that one request makes for earlier ones.
	overdueAtOnce = 64
	// parentLag is the longest that a job is expected to run on after its last POST.
	parentLag = uint64(100 * time.Millisecond)
)

// matcher joins the halves of jobs that were split between batches.
//
// Deliveries that are whole in a batch are stored under the batch's id, and each
// split one under an id of its own. Neither id depends on what is in memory, so no
// retry, restart or second replica can count a delivery twice. A split delivery
// waits until it is stored, so a failed store does not lose it.
type matcher struct {
	counter *Counter
	mu      sync.Mutex // also held while storing, so that batches are stored in turn
	waiting map[spanID]*waitingJob
}

type waitingJob struct {
	job
	since   time.Time
	counted bool
}

// ready is false while a later POST may still be on its way.
func (w *waitingJob) ready() bool {
	return w.delivered() && (w.kind == fedifyDelivery || w.post.final || w.own.end <= w.post.end+parentLag)
}

func (m *matcher) count(ctx context.Context, id int64, b *spanBatch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.counter.Clock.Now()
	whole := m.sort(b, now)
	split := m.due(now)
	// A partner's state follows its latest deliveries, so they are stored as they ended.
	slices.SortStableFunc(whole, func(a, b *job) int { return cmp.Compare(a.outcome().end, b.outcome().end) })
	for len(split) > 0 && (len(whole) == 0 || m.waiting[split[0]].outcome().end < whole[len(whole)-1].outcome().end) {
		if err := m.storeSplit(ctx, split[0]); err != nil {
			return err
		}
		split = split[1:]
	}
	events := make([]Event, len(whole))
	for i, j := range whole {
		events[i] = j.event()
	}
	if err := m.store(ctx, id, events...); err != nil {
		return err
	}
	for _, parent := range split {
		if err := m.storeSplit(ctx, parent); err != nil {
			return err
		}
	}
	return nil
}

// sort returns the deliveries that are whole in a batch, and makes the halves wait.
func (m *matcher) sort(b *spanBatch, now time.Time) (whole []*job) {
	for _, id := range b.spans {
		if j := b.jobs[id]; j != nil && j.kind == parentMissing || j == nil && m.waiting[id] != nil {
			b.merge(id, job{kind: notADelivery})
		}
	}
	for _, id := range b.order {
		j, earlier := b.jobs[id], m.waiting[id]
		room := maxWaiting
		if j.kind == notADelivery { // these are many, and must not crowd out deliveries
			room /= 2
		}
		switch {
		case earlier != nil:
			earlier.merge(*j)
			if j.delivered() {
				whole, earlier.counted = append(whole, &earlier.job), true
			}
		case j.delivered():
			whole = append(whole, j)
		case j.kind == notADelivery && j.post.hasHost: // both halves are here
		case len(m.waiting) < room:
			m.waiting[id] = &waitingJob{job: *j, since: now}
		}
	}
	return whole
}

// due returns the split deliveries to store, as they ended, and forgets what has waited in vain.
func (m *matcher) due(now time.Time) (split []spanID) {
	var overdue []spanID
	for id, w := range m.waiting {
		switch {
		case !w.counted && w.ready():
			split = append(split, id)
		case now.Sub(w.since).Abs() < longestWait:
		case !w.counted && (w.delivered() || w.probablyDelivered()):
			overdue = append(overdue, id)
		default:
			delete(m.waiting, id)
		}
	}
	byEnd := func(a, b spanID) int { return cmp.Compare(m.waiting[a].outcome().end, m.waiting[b].outcome().end) }
	slices.SortFunc(overdue, byEnd)
	split = append(split, overdue[:min(len(overdue), overdueAtOnce)]...)
	slices.SortFunc(split, byEnd)
	return split
}

func (m *matcher) storeSplit(ctx context.Context, parent spanID) error {
	err := m.store(ctx, tallyID(parent[:]), m.waiting[parent].event())
	m.waiting[parent].counted = err == nil
	return err
}

func (m *matcher) store(ctx context.Context, id int64, events ...Event) error {
	if len(events) == 0 {
		return nil
	}
	if err := m.counter.Count(ctx, id, events); !errors.Is(err, ErrRepeated) {
		return err
	}
	return nil
}
