package exchange

import (
	"bytes"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// maxSpans is the most spans in a request. Exporters send 512 by default.
const maxSpans = 10_000

// A job is a parent span and the last POST made under it. Only the parent tells a
// delivery from a web push or a webhook, and an earlier POST is no outcome: it met
// a redirect, a stale connection or a refusal of its kind of signature.
type job struct {
	Kind     jobKind
	Activity traffic.ActivityType
	Own      attempt // what the parent says; of Mastodon's, only the times
	Post     attempt
}

// jobKind is stored as its number.
type jobKind uint8

const (
	parentMissing jobKind = iota
	notADelivery
	mastodonDelivery
	fedifyDelivery
)

// attempt is all that is kept of a span.
type attempt struct {
	host       stargazer.Host // not in its JSON, so that the store can erase it
	Start, End uint64
	Status     int
	HasHost    bool
	Final      bool // Mastodon makes no further POST after this outcome
}

// Fedify gives the inbox and the status of a refusal only in this message.
var fedifyRefusal = regexp.MustCompile(`^(?:\w*Error: )?Failed to send activity \S+ to (\S+) \((\d{3})\b`)

// From 2.4, Fedify looks the inbox's name up first. If that fails, it gives the inbox only in this message.
var fedifyNoAnswer = regexp.MustCompile(`^FetchError: (https?://\S+): `)

// merge adds what another batch knows of the job. Doing so twice changes nothing.
func (j *job) merge(other job) {
	if other.Kind != parentMissing {
		j.Kind, j.Activity, j.Own = other.Kind, other.Activity, other.Own
	}
	if other.Post.HasHost && (!j.Post.HasHost || other.Post.End >= j.Post.End) {
		j.Post = other.Post
	}
}

// delivered reports whether the job is known to have sent to an inbox. A delivery
// job without a POST never did: Mastodon skips hosts that it holds to be down.
func (j *job) delivered() bool {
	return j.Kind >= mastodonDelivery && (j.Post.HasHost || j.Own.HasHost)
}

func (j *job) outcome() attempt {
	if j.Kind != fedifyDelivery {
		return j.Post
	}
	outcome := j.Own
	if !outcome.HasHost {
		outcome.host = j.Post.host
	}
	if outcome.Status == 0 && !traffic.Accepted(j.Post.Status) {
		outcome.Status = j.Post.Status
	}
	return outcome
}

func (j *job) event() Event {
	outcome := j.outcome()
	event := Event{Outbound: true, Host: outcome.host, Type: traffic.OtherActivity, Status: outcome.Status}
	if j.Kind == fedifyDelivery {
		event.Type = j.Activity
	}
	const millisecond = uint64(time.Millisecond)
	if took := outcome.End - outcome.Start; outcome.Start != 0 && outcome.Start <= outcome.End && took <= longestDeliveryMS*millisecond {
		event.DurationMS = stargazer.CountOf(int64((took + millisecond/2) / millisecond))
	}
	return event
}

// spanBatch is what is kept of a request.
type spanBatch struct {
	jobs  map[spanID]*job // by the parent's id
	order []spanID        // of the jobs, as first mentioned
	spans []spanID        // of every span, since any may be the parent of a POST
}

func readSpans(request []byte, names stargazer.Names) (*spanBatch, error) {
	b := &spanBatch{jobs: map[spanID]*job{}}
	count := 0
	err := eachSpan(request, func(s *span) {
		if count++; count <= maxSpans {
			b.add(s, names)
		}
	})
	if err == nil && count > maxSpans {
		err = errTooLarge
	}
	return b, err
}

func (b *spanBatch) add(s *span, names stargazer.Names) {
	id, ok := idOf(s.trace, s.id)
	if !ok {
		return
	}
	b.spans = append(b.spans, id)
	switch {
	case len(s.jobClass) > 0 && bytes.HasSuffix(s.name, []byte(" publish")): // this only queues a job
	case bytes.HasPrefix(s.jobClass, []byte("ActivityPub::")) && bytes.HasSuffix(s.jobClass, []byte("DeliveryWorker")):
		b.merge(id, job{Kind: mastodonDelivery, Own: attempt{Start: s.start, End: s.end}})
	case len(s.jobClass) > 0:
		b.merge(id, job{Kind: notADelivery})
	case string(s.name) == "activitypub.send_activity":
		b.merge(id, fedifyJob(s, names))
	// Unless its HTTP client is traced too, Fedify names the inbox only where it signs the request.
	case string(s.method) == http.MethodPost && (s.client || string(s.name) == "http_signatures.sign"):
		if parent, ok := idOf(s.trace, s.parent); ok && !otherRubyClient(s.scope) {
			b.merge(parent, job{Post: postOf(s, names)})
		}
	}
}

func (b *spanBatch) merge(id spanID, part job) {
	if b.jobs[id] == nil {
		b.jobs[id], b.order = &job{}, append(b.order, id)
	}
	b.jobs[id].merge(part)
}

// idBase is the base in which a job's id is written.
const idBase = 36

// byStoredID returns the jobs, each under a digest of its parent's id.
func (b *spanBatch) byStoredID() []namedJob {
	for _, id := range b.spans {
		if j := b.jobs[id]; j != nil && j.Kind == parentMissing {
			j.Kind = notADelivery
		}
	}
	jobs := make([]namedJob, len(b.order))
	for i, id := range b.order {
		jobs[i] = namedJob{job: *b.jobs[id], id: strconv.FormatUint(uint64(tallyID(id[:])), idBase)}
	}
	return jobs
}

// mastodonClient is the scope of the HTTP client with which Mastodon delivers.
const mastodonClient = "OpenTelemetry::Instrumentation::HTTP"

// otherRubyClient is true of the clients for search, storage and error reports.
func otherRubyClient(scope []byte) bool {
	return bytes.HasPrefix(scope, []byte("OpenTelemetry::Instrumentation::")) && string(scope) != mastodonClient
}

func postOf(s *span, names stargazer.Names) attempt {
	post := attempt{Start: s.start, End: s.end}
	switch {
	case len(s.host) == 0:
		post.setHost(s.url, names)
	case s.port == 0 || s.port == 443:
		post.setHost(s.host, names)
	default:
		post.host, post.HasHost = traffic.Others, true
	}
	if 100 <= s.status && s.status <= 999 {
		post.Status = int(s.status)
	}
	post.Final = post.Status/100 != 3 && post.Status != http.StatusBadRequest && post.Status != http.StatusUnauthorized &&
		(post.Status != 0 || string(s.exception) == "HTTP::TimeoutError")
	return post
}

func fedifyJob(s *span, names stargazer.Names) job {
	own := attempt{Start: s.start, End: s.end}
	own.setHost(s.inbox, names)
	message := s.message[:min(len(s.message), longestAddress)]
	if !s.failed {
		own.Status = http.StatusOK
	} else if match := fedifyNoAnswer.FindSubmatch(message); match != nil {
		own.setHost(match[1], names)
	} else if match := fedifyRefusal.FindSubmatch(message); match != nil {
		own.setHost(match[1], names)
		own.Status, _ = strconv.Atoi(string(match[2])) // three digits
	}
	name := s.activityType[bytes.LastIndexAny(s.activityType, "#/")+1:] // it is a whole IRI
	activity := traffic.ActivityTypeOf(string(name[:min(len(name), longestAddress)]))
	return job{Kind: fedifyDelivery, Activity: activity, Own: own}
}

// longestAddress is how much of a URL or a message is looked at.
const longestAddress = 2048

// setHost takes a name or a URL. One that is no server's name gives stargazer.Others.
func (a *attempt) setHost(address []byte, names stargazer.Names) {
	if len(address) == 0 {
		return
	}
	host, err := names.Parse(string(address[:min(len(address), longestAddress)]))
	if err != nil {
		host = traffic.Others
	}
	a.host, a.HasHost = stargazer.Host(strings.Clone(string(host))), true // or it would keep the whole URL in memory
}
