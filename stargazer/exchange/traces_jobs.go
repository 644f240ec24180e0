package exchange

import (
	"bytes"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// maxSpans is the most spans in a request. Exporters send 512 by default.
const maxSpans = 10_000

// A job is a parent span and the last POST made under it. Only the parent tells a
// delivery from a web push or a webhook, and an earlier POST is no outcome: it met
// a redirect, a stale connection or a refusal of its kind of signature.
type job struct {
	kind     jobKind
	activity stargazer.ActivityType
	own      attempt // what the parent says; of Mastodon's, only the times
	post     attempt
}

type jobKind uint8

const (
	parentMissing jobKind = iota
	notADelivery
	mastodonDelivery
	fedifyDelivery
)

// attempt is all that is kept of a span.
type attempt struct {
	host       stargazer.Host
	start, end uint64
	status     int
	hasHost    bool
	final      bool // Mastodon makes no further POST after this outcome
	toInbox    bool // it is Mastodon's, and its path looks like an inbox
}

var (
	inboxPath = regexp.MustCompile(`/(shared-)?inbox(/|$)`)
	// Fedify gives the inbox and the status of a refusal only in this message.
	fedifyRefusal = regexp.MustCompile(`^(?:\w*Error: )?Failed to send activity \S+ to (\S+) \((\d{3})\b`)
)

// merge adds what another batch knows of the job. Doing so twice changes nothing.
func (j *job) merge(other job) {
	if other.kind != parentMissing {
		j.kind, j.activity, j.own = other.kind, other.activity, other.own
	}
	if other.post.hasHost && (!j.post.hasHost || other.post.end >= j.post.end) {
		j.post = other.post
	}
}

// delivered reports whether the job is known to have sent to an inbox. A delivery
// job without a POST never did: Mastodon skips hosts that it holds to be down.
func (j *job) delivered() bool {
	return j.kind >= mastodonDelivery && (j.post.hasHost || j.own.hasHost)
}

// probablyDelivered judges a POST whose parent never came. One that may have been
// followed by another is left out, since a replica may have counted that one.
func (j *job) probablyDelivered() bool {
	return j.kind == parentMissing && j.post.toInbox && j.post.final
}

func (j *job) outcome() attempt {
	if j.kind != fedifyDelivery {
		return j.post
	}
	outcome := j.own
	if !outcome.hasHost {
		outcome.host = j.post.host
	}
	if outcome.status == 0 && !stargazer.Accepted(j.post.status) {
		outcome.status = j.post.status
	}
	return outcome
}

func (j *job) event() Event {
	outcome := j.outcome()
	event := Event{Outbound: true, Host: outcome.host, Type: stargazer.OtherActivity, Status: outcome.status}
	if j.kind == fedifyDelivery {
		event.Type = j.activity
	}
	const millisecond = uint64(time.Millisecond)
	if took := outcome.end - outcome.start; outcome.start != 0 && outcome.start <= outcome.end && took <= longestDeliveryMS*millisecond {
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
		b.merge(id, job{kind: mastodonDelivery, own: attempt{start: s.start, end: s.end}})
	case len(s.jobClass) > 0:
		b.merge(id, job{kind: notADelivery})
	case string(s.name) == "activitypub.send_activity":
		b.merge(id, fedifyJob(s, names))
	// Unless its HTTP client is traced too, Fedify names the inbox only where it signs the request.
	case string(s.method) == http.MethodPost && (s.client || string(s.name) == "http_signatures.sign"):
		if parent, ok := idOf(s.trace, s.parent); ok && !otherRubyClient(s.scope) {
			b.merge(parent, job{post: postOf(s, names)})
		}
	}
}

func (b *spanBatch) merge(id spanID, part job) {
	if b.jobs[id] == nil {
		b.jobs[id], b.order = &job{}, append(b.order, id)
	}
	b.jobs[id].merge(part)
}

// mastodonClient is the scope of the HTTP client with which Mastodon delivers.
const mastodonClient = "OpenTelemetry::Instrumentation::HTTP"

// otherRubyClient is true of the clients for search, storage and error reports.
func otherRubyClient(scope []byte) bool {
	return bytes.HasPrefix(scope, []byte("OpenTelemetry::Instrumentation::")) && string(scope) != mastodonClient
}

func postOf(s *span, names stargazer.Names) attempt {
	post := attempt{start: s.start, end: s.end}
	switch {
	case len(s.host) == 0:
		post.setHost(s.url, names)
	case s.port == 0 || s.port == 443:
		post.setHost(s.host, names)
	default:
		post.host, post.hasHost = stargazer.Others, true
	}
	if 100 <= s.status && s.status <= 999 {
		post.status = int(s.status)
	}
	post.final = post.status/100 != 3 && post.status != http.StatusBadRequest && post.status != http.StatusUnauthorized &&
		(post.status != 0 || string(s.exception) == "HTTP::TimeoutError")
	post.toInbox = string(s.scope) == mastodonClient && inboxPath.Match(s.path)
	return post
}

func fedifyJob(s *span, names stargazer.Names) job {
	own := attempt{start: s.start, end: s.end}
	own.setHost(s.inbox, names)
	if !s.failed {
		own.status = http.StatusOK
	} else if match := fedifyRefusal.FindSubmatch(s.message[:min(len(s.message), longestAddress)]); match != nil {
		own.setHost(match[1], names)
		own.status, _ = strconv.Atoi(string(match[2])) // three digits
	}
	name := s.activityType[bytes.LastIndexAny(s.activityType, "#/")+1:] // it is a whole IRI
	activity := stargazer.ActivityTypeOf(string(name[:min(len(name), longestAddress)]))
	return job{kind: fedifyDelivery, activity: activity, own: own}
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
		host = stargazer.Others
	}
	a.host, a.hasHost = stargazer.Host(strings.Clone(string(host))), true // or it would keep the whole URL in memory
}
