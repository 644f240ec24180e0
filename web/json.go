package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"example.org/stargazer/stargazer/export"
)

func writeJSON(w http.ResponseWriter, status int, answer any) error {
	body, err := json.Marshal(answer)
	if err != nil {
		return fmt.Errorf("encode the answer: %w", err)
	}
	send(w, status, "application/json", append(body, '\n'))
	return nil
}

// writeTagged answers 200, or 304 to a client that holds the answer already.
func writeTagged(w http.ResponseWriter, r *http.Request, answer any) error {
	body, err := json.Marshal(answer)
	if err != nil {
		return fmt.Errorf("encode the answer: %w", err)
	}
	body = append(body, '\n')
	if tag := tagOf(body); !notModified(w, r, tag) {
		w.Header().Set("ETag", tag)
		send(w, http.StatusOK, "application/json", body)
	}
	return nil
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only when the client has left
}

// orNull makes null of a zero value, which stands for unknown.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func timeOrNull(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(export.TimeFormat))
}

// provenance goes with every answer that holds data.
type provenance struct {
	Attribution export.Attribution `json:"attribution"`
	License     string             `json:"license,omitempty"`
	Simulated   bool               `json:"simulated,omitempty"`
}

func (s *Site) provenance() provenance {
	return provenance{Attribution: export.DBIP, License: s.config.DataLicense, Simulated: s.config.Simulated}
}
