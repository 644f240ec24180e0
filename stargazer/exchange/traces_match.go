package exchange

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/traffic"
)

// parentLag is the longest that a job is expected to run on after its last POST.
const parentLag = uint64(100 * time.Millisecond)

// countSpans stores a batch's deliveries, and the parts of jobs that it leaves
// open, in one transaction. So a retry, a restart or a second replica can neither
// lose a delivery nor count it twice.
func (c *Counter) countSpans(ctx context.Context, b *spanBatch) error {
	if len(b.jobs) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	c.storing.RLock()
	defer c.storing.RUnlock()
	key, jobs := c.currentKey(), b.byStoredID()
	ids := make([]string, len(jobs))
	for i, j := range jobs {
		ids[i] = j.id
	}
	return c.Store.AddTraces(ctx, key.day, ids, func(waited []store.SplitJob, firstTime store.FirstTime) (traffic.Tally, []store.SplitJob, error) {
		earlier, err := decodeJobs(waited)
		done, open := joined(jobs, earlier)
		tally, tallyErr := c.tallyOf(key, done, firstTime)
		return tally, encodeJobs(open), cmp.Or(err, tallyErr)
	})
}

// endSplitJobs counts the deliveries that have waited in vain for a later POST, and
// drops the other jobs that are overdue. Only its job shows that a POST is a delivery.
func (c *Counter) endSplitJobs(ctx context.Context, ran time.Duration) error {
	key := c.currentKey()
	return c.Store.EndSplitJobs(ctx, key.day, ran, func(waited []store.SplitJob, firstTime store.FirstTime) (traffic.Tally, []store.SplitJob, error) {
		jobs, err := decodeJobs(waited)
		tally, tallyErr := c.tallyOf(key, slices.DeleteFunc(jobs, func(j namedJob) bool { return !j.delivered() }), firstTime)
		return tally, nil, cmp.Or(err, tallyErr)
	})
}

// namedJob is a job with what the store knows it by.
type namedJob struct {
	job
	id    string
	since time.Time // zero until it has waited
}

// joined adds to each of a batch's jobs what earlier batches knew of it. It returns
// the deliveries that are complete, and the jobs that may yet turn out to be one.
func joined(jobs, earlier []namedJob) (done, open []namedJob) {
	byID := make(map[string]namedJob, len(earlier))
	for _, j := range earlier {
		byID[j.id] = j
	}
	for _, j := range jobs {
		whole := j.delivered()
		if known, ok := byID[j.id]; ok {
			known.merge(j.job)
			j = known
		}
		switch {
		case whole || j.ready():
			done = append(done, j)
		case j.Kind != notADelivery:
			open = append(open, j)
		}
	}
	return done, open
}

// ready is false while a later POST may still be on its way.
func (j *job) ready() bool {
	return j.delivered() && (j.Kind == fedifyDelivery || j.Post.Final || j.Own.End <= j.Post.End+parentLag)
}

// tallyOf adds deliveries up in the order in which they ended, since a partner's state follows its
// latest. It leaves out those that were counted before: a collector may send a span again in another batch.
func (c *Counter) tallyOf(key *dayKey, deliveries []namedJob, firstTime store.FirstTime) (traffic.Tally, error) {
	slices.SortStableFunc(deliveries, func(a, b namedJob) int { return cmp.Compare(a.outcome().End, b.outcome().End) })
	ids := make([]int64, len(deliveries))
	for i, j := range deliveries {
		id, _ := strconv.ParseUint(j.id, idBase, 64) // We wrote it.
		ids[i] = int64(id)
	}
	first, err := firstTime(ids)
	b := newBatch(key, 0, c.Store.IsOwnHost)
	for i, j := range deliveries {
		if first[ids[i]] {
			// The sender's clock may be wrong, so only the time between its spans is believed.
			event, latest := j.event(), deliveries[len(deliveries)-1].outcome().End
			event.Age = time.Duration(min(latest-j.outcome().End, uint64(time.Hour)))
			b.add(key, event)
		}
	}
	return b.Tally, err
}

// encodeJobs keeps only the POST's host. A job that names a host itself is ready, and never waits.
func encodeJobs(jobs []namedJob) []store.SplitJob {
	encoded := make([]store.SplitJob, len(jobs))
	for i, j := range jobs {
		state, _ := json.Marshal(j.job) // numbers and text always encode
		encoded[i] = store.SplitJob{ID: j.id, Since: j.since, Host: j.Post.host, State: string(state)}
	}
	return encoded
}

func decodeJobs(encoded []store.SplitJob) ([]namedJob, error) {
	jobs := make([]namedJob, len(encoded))
	for i, e := range encoded {
		jobs[i] = namedJob{id: e.ID, since: e.Since, job: job{Post: attempt{host: e.Host}}}
		if err := json.Unmarshal([]byte(e.State), &jobs[i].job); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}
