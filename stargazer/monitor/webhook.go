package monitor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/traffic"
)

// A redirect would turn the POST into a GET, whose success would mean nothing.
var webhookClient = &http.Client{
	Timeout:       20 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Post sends the new notices as one message. If the webhook refused it or was never reached, the next Post
// tries again. It does not if the webhook may have shown the message, or found fault with its content.
func (n *Notifier) Post(ctx context.Context) error {
	notices, err := n.Store.TakeNotices(ctx)
	if err != nil || len(notices) == 0 {
		return err
	}
	failure, again, err := post(ctx, n.Webhook, notice.MessageOf(notices))
	if !again {
		notices = nil
	}
	return errors.Join(err, n.Store.NotePosting(context.WithoutCancel(ctx), failure, notices))
}

// message turns Slack's previews off, since it would visit the hosts that we name.
type message struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// post words a failure for the page. That and the error leave out the address, which holds the webhook's secret.
func post(ctx context.Context, address, text string) (failure string, again bool, err error) {
	body, _ := json.Marshal(message{Text: text}) // a string always encodes
	var written atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(info httptrace.WroteRequestInfo) { written.Store(info.Err == nil) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	var answer *http.Response
	if err == nil {
		request.Close = true // Notices are rare, and a connection that went stale would lose one.
		request.Header.Set("Content-Type", "application/json")
		answer, err = webhookClient.Do(request)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	switch {
	case err != nil && written.Load():
		return "it gives no answer", false, err
	case err != nil:
		return "it cannot be reached", true, err
	}
	defer answer.Body.Close()
	if status := answer.StatusCode; !traffic.Accepted(status) {
		faultsContent := status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge
		return fmt.Sprint("it answers ", status), !faultsContent, fmt.Errorf("the webhook answered %d", status)
	}
	return "", false, nil
}
