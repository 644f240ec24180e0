package exchange

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// MaxEventsBytes is the largest request of events.
const MaxEventsBytes = 16 << 20

// leastEventsRoom lets at most 64 requests be counted at once, however small they are.
const leastEventsRoom = MaxEventsBytes / 64

// longestDeliveryMS is a day.
const longestDeliveryMS = 24 * 60 * 60 * 1000

// Events answers POST /events. With no token it is off. The handler bounds the memory
// of all its requests together, so make only one.
func (c *Counter) Events(token string) http.Handler {
	room := semaphore.NewWeighted(MaxEventsBytes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, result := c.takeEvents(w, withDeadline(w, r), room, token)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(result) // the sender may have gone
	})
}

type reply struct {
	Events   int    `json:"events"`
	Repeated bool   `json:"repeated,omitempty"`
	Error    string `json:"error,omitempty"`
}

var brokeOff = reply{Error: "the request broke off, came too slowly or was one of too many: send it again"}

// hasToken compares hashes, so that the time it takes does not reveal the token's length.
func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func (c *Counter) takeEvents(w http.ResponseWriter, r *http.Request, room *semaphore.Weighted, token string) (int, reply) {
	tooLarge := reply{Error: fmt.Sprintf("send at most %d MiB a request", MaxEventsBytes>>20)}
	switch {
	case token == "":
		return http.StatusNotFound, reply{Error: "events are off: set STARGAZER_EVENTS_TOKEN"}
	case !c.admits(r, token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		return http.StatusUnauthorized, reply{Error: "send the header Authorization: Bearer TOKEN"}
	case r.ContentLength > MaxEventsBytes:
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	head, whole, err := readSmall(r)
	size := lengthOr(r, MaxEventsBytes)
	if whole {
		size = int64(len(head))
	}
	if size = max(size, leastEventsRoom); err != nil || awaitRoom(r, room, size) != nil {
		return http.StatusServiceUnavailable, brokeOff
	}
	defer room.Release(size)
	if !whole {
		r = withDeadline(w, r) // The wait for room must not count against the sender.
	}
	body := &failureKeeper{Reader: http.MaxBytesReader(w, io.NopCloser(io.MultiReader(bytes.NewReader(head), r.Body)), MaxEventsBytes)}
	events, err := parseEvents(body, c.Names)
	_, _ = io.Copy(io.Discard, body) // after a bad line, or the sender might not get the answer
	switch _, over := errors.AsType[*http.MaxBytesError](body.err); {
	case over:
		return http.StatusRequestEntityTooLarge, tooLarge
	case body.err != nil:
		return http.StatusServiceUnavailable, brokeOff
	case err != nil:
		return http.StatusBadRequest, reply{Error: err.Error()}
	}
	var id int64
	if key := r.Header.Get("Idempotency-Key"); key != "" {
		id = tallyID([]byte(key))
	}
	switch err := c.Count(r.Context(), id, events); {
	case errors.Is(err, ErrRepeated):
		return http.StatusOK, reply{Repeated: true}
	case err != nil:
		c.Log.Error("events were not stored", "error", err)
		return http.StatusServiceUnavailable, reply{Error: "the database failed: send the request again, with the same Idempotency-Key"}
	}
	return http.StatusOK, reply{Events: len(events)}
}

type eventLine struct {
	Direction  string    `json:"direction"`
	Host       string    `json:"host"`
	Actor      reference `json:"actor"`
	Type       reference `json:"type"`
	Status     *int      `json:"status"`
	DurationMS *float64  `json:"duration_ms"`
	AgeMS      float64   `json:"age_ms"`
}

// parseEvents reads JSON Lines as they arrive. Its own errors quote no input, which may name a person.
func parseEvents(body io.Reader, names stargazer.Names) (events []Event, err error) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, MaxEventsBytes+1)
	for number := 1; lines.Scan(); number++ {
		line := lines.Bytes()
		if number == 1 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		event, err := parseEvent(line, names)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		events = append(events, event)
	}
	return events, lines.Err()
}

func parseEvent(text []byte, names stargazer.Names) (Event, error) {
	var line eventLine
	err := json.Unmarshal(text, &line)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		want := map[string]string{"status": "a whole number", "duration_ms": "a number", "age_ms": "a number", "direction": "a string", "host": "a string"}
		return Event{}, fmt.Errorf("%s must be %s", wrong.Field, want[wrong.Field])
	}
	// A host with a port, an IP address or an .onion name is no error. It is counted under stargazer.Others.
	host, hostErr := names.Parse(line.Host)
	switch {
	case err != nil || text[0] != '{':
		return Event{}, errors.New("not a JSON object; send one a line")
	case line.Direction != "in" && line.Direction != "out":
		return Event{}, errors.New(`direction must be "in" or "out"`)
	case errors.Is(hostErr, stargazer.ErrNotAName):
		return Event{}, errors.New("host must be a host name")
	case line.Status == nil || *line.Status != 0 && (*line.Status < 100 || *line.Status > 999):
		return Event{}, errors.New("status must be an HTTP status, or 0 for no answer")
	case line.DurationMS != nil && (*line.DurationMS < 0 || *line.DurationMS > longestDeliveryMS):
		return Event{}, fmt.Errorf("duration_ms must be from 0 to %d", longestDeliveryMS)
	case line.AgeMS < 0 || line.AgeMS > longestDeliveryMS:
		return Event{}, fmt.Errorf("age_ms must be from 0 to %d", longestDeliveryMS)
	}
	event := Event{
		Outbound: line.Direction == "out", Host: stargazer.Host(strings.Clone(string(host))), Actor: string(line.Actor),
		Type: traffic.ActivityTypeOf(string(line.Type)), Status: *line.Status, Age: time.Duration(line.AgeMS) * time.Millisecond,
	}
	if line.DurationMS != nil {
		event.DurationMS = stargazer.CountOf(int64(math.Round(*line.DurationMS)))
	}
	return event, nil
}
