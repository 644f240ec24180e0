package store

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// dayNumber is a day as the table exchange keeps it: the days since 1970.
func dayNumber(day stargazer.Day) int64 { return day.Start().Unix() / secondsPerDay }

const secondsPerDay = 24 * 60 * 60

// numberedDay scans a dayNumber. Rows come day by day, so it remembers the last.
type numberedDay struct {
	day    *stargazer.Day
	last   stargazer.Day
	number int64
}

func (d *numberedDay) Scan(src any) error {
	if number, _ := src.(int64); d.last == "" || number != d.number {
		d.number, d.last = number, stargazer.DayOf(time.Unix(number*secondsPerDay, 0))
	}
	*d.day = d.last
	return nil
}

// trafficCode names one of the numbers in a Traffic.
type trafficCode struct {
	field trafficField
	kind  string // the key, in a field that is a map
}

type trafficField int

const (
	receivedField trafficField = iota
	sentField
	failedField
	refusedField
	timedField
	durationField
)

// trafficCodes is part of the database's format, since a number is stored under its
// place in this list. Only ever append to it. The commonest come first, as they take the least room.
var trafficCodes = []trafficCode{
	{sentField, "Create"}, {sentField, "Delete"}, {timedField, ""}, {durationField, ""},
	{receivedField, "Create"}, {receivedField, "Announce"}, {receivedField, "Delete"},
	{receivedField, "Like"}, {receivedField, "Update"}, {sentField, "Announce"}, {sentField, "Update"}, {sentField, "Like"},
	{failedField, "no_answer"}, {failedField, "server_error"},
	{receivedField, "Follow"}, {receivedField, "Undo"}, {receivedField, "other"},
	{sentField, "Follow"}, {sentField, "Undo"}, {sentField, "Accept"}, {sentField, "other"},
	{receivedField, "Accept"}, {receivedField, "EmojiReact"}, {refusedField, "refused"},
	{failedField, "refused"}, {failedField, "gone"}, {failedField, "rate_limited"}, {failedField, "rejected"},
	{receivedField, "Add"}, {receivedField, "Remove"}, {receivedField, "Dislike"}, {receivedField, "Block"},
	{sentField, "Add"}, {sentField, "Remove"}, {sentField, "Dislike"},
	{receivedField, "Reject"}, {receivedField, "View"}, {receivedField, "QuoteRequest"}, {sentField, "EmojiReact"},
	{refusedField, "rate_limited"}, {refusedField, "rejected"}, {refusedField, "server_error"},
	{refusedField, "no_answer"}, {refusedField, "gone"},
	{receivedField, "Arrive"}, {receivedField, "Flag"}, {receivedField, "Ignore"}, {receivedField, "Invite"}, {receivedField, "Join"},
	{receivedField, "Leave"}, {receivedField, "Listen"}, {receivedField, "Lock"}, {receivedField, "Move"}, {receivedField, "Offer"},
	{receivedField, "Question"}, {receivedField, "Read"}, {receivedField, "TentativeAccept"}, {receivedField, "TentativeReject"},
	{receivedField, "Travel"},
	{sentField, "Arrive"}, {sentField, "Block"}, {sentField, "Flag"}, {sentField, "Ignore"}, {sentField, "Invite"}, {sentField, "Join"},
	{sentField, "Leave"}, {sentField, "Listen"}, {sentField, "Lock"}, {sentField, "Move"}, {sentField, "Offer"}, {sentField, "Question"},
	{sentField, "QuoteRequest"}, {sentField, "Read"}, {sentField, "Reject"}, {sentField, "TentativeAccept"}, {sentField, "TentativeReject"},
	{sentField, "Travel"}, {sentField, "View"},
}

func (c trafficCode) get(t *traffic.Traffic) (n int64, present bool) {
	switch c.field {
	case receivedField:
		n, present = t.Received[traffic.ActivityType(c.kind)]
	case sentField:
		n, present = t.Sent[traffic.ActivityType(c.kind)]
	case failedField:
		n, present = t.Failed[traffic.Failure(c.kind)]
	case refusedField:
		n, present = t.Refused[traffic.Failure(c.kind)]
	case timedField:
		n, present = t.Timed, t.Timed != 0
	case durationField:
		n, present = t.DurationMS, t.DurationMS != 0
	}
	return n, present
}

func (c trafficCode) set(t *traffic.Traffic, n int64) {
	switch c.field {
	case receivedField:
		t.Received.Add(traffic.ActivityType(c.kind), n)
	case sentField:
		t.Sent.Add(traffic.ActivityType(c.kind), n)
	case failedField:
		t.Failed.Add(traffic.Failure(c.kind), n)
	case refusedField:
		t.Refused.Add(traffic.Failure(c.kind), n)
	case timedField:
		t.Timed = n
	case durationField:
		t.DurationMS = n
	}
}

// order is that of the Golomb code for the field's numbers: about the bits of a small one. It is part of the format too.
func (c trafficCode) order() int {
	switch c.field {
	case timedField:
		return 4
	case durationField:
		return 12
	default:
		return 1
	}
}

// packedTraffic binds a Traffic in its stored form. For each number that is present, in
// the order of trafficCodes, that is how many codes were skipped, and then the number.
type packedTraffic struct{ traffic *traffic.Traffic }

var errDamagedTraffic = errors.New("a row of exchange is damaged")

func (p packedTraffic) Value() (driver.Value, error) {
	t := p.traffic
	left := len(t.Received) + len(t.Sent) + len(t.Failed) + len(t.Refused)
	for _, n := range []int64{t.Timed, t.DurationMS} {
		if n != 0 {
			left++
		}
	}
	packed := bitString{bytes: make([]byte, 1, 32)} // never empty, which a driver may take for NULL
	for at, next := 0, 0; left > 0; at++ {
		if at == len(trafficCodes) {
			return nil, fmt.Errorf("a kind of traffic in %+v has no code", *t)
		}
		if n, present := trafficCodes[at].get(t); present {
			packed.writeNumber(uint64(at-next), 0)
			packed.writeNumber(uint64(n), trafficCodes[at].order())
			next, left = at+1, left-1
		}
	}
	return packed.bytes, nil
}

func (p packedTraffic) Scan(src any) error {
	*p.traffic = traffic.Traffic{}
	var packed bitString
	packed.bytes, _ = src.([]byte)
	for codes := trafficCodes; !packed.ended(); {
		skipped, ok := packed.readNumber(0)
		if !ok || skipped >= uint64(len(codes)) {
			return errDamagedTraffic
		}
		n, ok := packed.readNumber(codes[skipped].order())
		if !ok {
			return errDamagedTraffic
		}
		codes[skipped].set(p.traffic, int64(n))
		codes = codes[skipped+1:]
	}
	return nil
}
