package exchange

import (
	"errors"
	"iter"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// This file reads OTLP in place. Generated code would copy every attribute and
// stack trace, and a body of empty messages would grow a hundredfold in memory.

var errMalformed = errors.New("the body is not an OTLP trace request")

// spanID is a trace's id followed by that of a span in it.
type spanID [traceIDBytes + spanIDBytes]byte

const (
	traceIDBytes = 16
	spanIDBytes  = 8
)

// span holds the parts of a span that are read. Its slices point into the request.
type span struct {
	scope, trace, id, parent, name []byte
	client                         bool
	start, end                     uint64 // in nanoseconds
	failed                         bool
	message                        []byte // of its status

	method, host, url                 []byte
	port, status                      uint64
	jobClass, activityType, exception []byte
	inbox                             []byte
}

// idOf reports false for ids of the wrong length, such as a root span's parent.
func idOf(trace, span []byte) (id spanID, ok bool) {
	copy(id[:traceIDBytes], trace)
	copy(id[traceIDBytes:], span)
	return id, len(trace) == traceIDBytes && len(span) == spanIDBytes
}

// field is the value of a protobuf field: bytes or a number, according to its wire type.
type field struct {
	bytes  []byte
	number uint64
}

// wireReader remembers whether any message that it read was malformed.
type wireReader struct{ malformed bool }

func (w *wireReader) fields(message []byte) iter.Seq2[protowire.Number, field] {
	return func(yield func(protowire.Number, field) bool) {
		for len(message) > 0 {
			number, value, size := nextField(message)
			if size < 0 {
				w.malformed = true
				return
			}
			if message = message[size:]; !yield(number, value) {
				return
			}
		}
	}
}

// nextField gives a negative size for a malformed field.
func nextField(message []byte) (number protowire.Number, value field, size int) {
	number, kind, tagSize := protowire.ConsumeTag(message)
	if tagSize < 0 {
		return 0, value, tagSize
	}
	switch message = message[tagSize:]; kind {
	case protowire.BytesType:
		value.bytes, size = protowire.ConsumeBytes(message)
	case protowire.VarintType:
		value.number, size = protowire.ConsumeVarint(message)
	case protowire.Fixed64Type:
		value.number, size = protowire.ConsumeFixed64(message)
	default:
		size = protowire.ConsumeFieldValue(number, kind, message)
	}
	if size < 0 {
		return 0, value, size
	}
	return number, value, tagSize + size
}

// last returns a field that is not repeated.
func (w *wireReader) last(message []byte, want protowire.Number) (found field) {
	for number, value := range w.fields(message) {
		if number == want {
			found = value
		}
	}
	return found
}

// each calls a function with every message of a repeated field.
func (w *wireReader) each(message []byte, want protowire.Number, use func([]byte)) {
	for number, value := range w.fields(message) {
		if number == want {
			use(value.bytes)
		}
	}
}

// eachSpan reads an ExportTraceServiceRequest. The span is reused from call to call.
func eachSpan(request []byte, use func(*span)) error {
	const resourceSpans, scopeSpans, scope, scopeName, spans = 1, 2, 1, 1, 2
	var w wireReader
	var s span
	w.each(request, resourceSpans, func(resource []byte) {
		w.each(resource, scopeSpans, func(scoped []byte) {
			name := w.last(w.last(scoped, scope).bytes, scopeName).bytes
			w.each(scoped, spans, func(message []byte) {
				s = span{scope: name}
				w.readSpan(message, &s)
				use(&s)
			})
		})
	})
	if w.malformed {
		return errMalformed
	}
	return nil
}

func (w *wireReader) readSpan(message []byte, s *span) {
	const (
		traceID, ownID, parentID, name, kind, start, end, attribute, event, status = 1, 2, 4, 5, 6, 7, 8, 9, 11, 15
		eventAttribute, statusMessage, statusCode                                  = 3, 2, 3
		clientKind, errorCode                                                      = 3, 2
	)
	var events span // An event may name another host, such as one that a failed look-up was sent to.
	for number, value := range w.fields(message) {
		switch number {
		case traceID:
			s.trace = value.bytes
		case ownID:
			s.id = value.bytes
		case parentID:
			s.parent = value.bytes
		case name:
			s.name = value.bytes
		case kind:
			s.client = value.number == clientKind
		case start:
			s.start = value.number
		case end:
			s.end = value.number
		case attribute:
			w.readAttribute(value.bytes, s)
		case event:
			w.each(value.bytes, eventAttribute, func(pair []byte) { w.readAttribute(pair, &events) })
		case status:
			s.message, s.failed = w.last(value.bytes, statusMessage).bytes, w.last(value.bytes, statusCode).number == errorCode
		}
	}
	if s.exception = events.exception; len(s.inbox) == 0 {
		s.inbox = events.inbox
	}
}

// readAttribute knows the HTTP attributes by both their older and their stable names.
func (w *wireReader) readAttribute(pair []byte, s *span) {
	const keyField, valueField, stringValue, intValue = 1, 2, 1, 3
	var text *[]byte
	var number *uint64
	switch string(w.last(pair, keyField).bytes) {
	case "http.method", "http.request.method":
		text = &s.method
	case "net.peer.name", "server.address":
		text = &s.host
	case "net.peer.port", "server.port":
		number = &s.port
	case "http.url", "url.full":
		text = &s.url
	case "http.status_code", "http.response.status_code":
		number = &s.status
	case "messaging.sidekiq.job_class":
		text = &s.jobClass
	case "activitypub.activity.type":
		text = &s.activityType
	case "activitypub.inbox.url":
		text = &s.inbox
	case "exception.type":
		text = &s.exception
	default:
		return
	}
	if value := w.last(pair, valueField).bytes; text != nil {
		*text = w.last(value, stringValue).bytes
	} else if digits := w.last(value, stringValue).bytes; len(digits) > 0 { // Some exporters give a number as text.
		*number, _ = strconv.ParseUint(string(digits[:min(len(digits), 20)]), 10, 64)
	} else {
		*number = w.last(value, intValue).number
	}
}
