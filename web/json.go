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

// attribution is the credit that a source's licence asks for.
type attribution struct {
	Text       string `json:"text"`
	URL        string `json:"url"`
	License    string `json:"license"`
	LicenseURL string `json:"license_url"`
}

var dbIP = attribution{"IP geolocation by DB-IP", "https://db-ip.com", "CC BY 4.0", "https://creativecommons.org/licenses/by/4.0/"}

// provenance goes with every answer that holds data.
type provenance struct {
	Attribution attribution `json:"attribution"`
	License     string      `json:"license,omitempty"`
	Simulated   bool        `json:"simulated,omitempty"`
}

func (s *Site) provenance() provenance {
	return provenance{Attribution: dbIP, License: s.config.DataLicense, Simulated: s.config.Simulated}
}
