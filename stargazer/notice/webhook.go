package notice

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// LongestMessage is in bytes. Discord refuses over 2,000 characters.
const LongestMessage = 1900

// MessageOf puts any number of notices into one message, which spells out as many as fit.
func MessageOf(notices []Notice) string {
	if len(notices) == 1 {
		return "Stargazer: " + notices[0].Words
	}
	sorted := slices.Clone(notices)
	slices.SortStableFunc(sorted, func(a, b Notice) int {
		return cmp.Or(a.RaisedAt.Compare(b.RaisedAt), slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind))
	})
	message := fmt.Sprintf("Stargazer has %d notices:", len(sorted))
	for i, notice := range sorted {
		line, rest := "\n• "+notice.Words, fmt.Sprintf("\nThe private front page has these and %d more.", len(sorted)-i)
		if len(message)+len(line)+len(rest) > LongestMessage {
			return message + rest
		}
		message += line
	}
	return message
}

// Webhook is how the admin's webhook has taken messages. Its JSON form is stored.
type Webhook struct {
	Took         time.Time `json:"took,omitzero"`
	FailingSince time.Time `json:"failing_since,omitzero"` // zero unless the last message failed
	LastFailed   time.Time `json:"last_failed,omitzero"`
	Failure      string    `json:"failure,omitempty"`
}

// After notes how a message fared. The failure is empty if it was taken.
func (w Webhook) After(failure string, now time.Time) Webhook {
	if failure == "" {
		return Webhook{Took: now}
	}
	return Webhook{w.Took, cmp.Or(w.FailingSince, now), now, failure}
}

// Words says when the webhook last took a message, and why it has taken none since.
func (w Webhook) Words() string {
	took := "It has not taken a message yet."
	if !w.Took.IsZero() {
		took = "It last took a message on " + when(w.Took) + "."
	}
	if w.Failure == "" {
		return took
	}
	return fmt.Sprintf("The webhook has been failing since %s: %s. %s", when(w.FailingSince), w.Failure, took)
}

// Problem holds for a day after a failure. The admin may have mended the webhook, and only the next notice can tell.
func (w Webhook) Problem(now time.Time) Finding {
	return Finding{Cause: Cause{Kind: WebhookFails}, Holds: w.Failure != "" && now.Sub(w.LastFailed) < FreshFor, Words: w.Words(), Advice: "Notices do not reach you. Check --notify-url."}
}
