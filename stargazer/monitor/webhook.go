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

// Post sends the new notices as one message. If the webhook refused it or was
// never reached, the next Post tries again. If it took the message and gave no
// answer, it may have shown it, so the message is not repeated.
func (n *Notifier) Post(ctx context.Context) error {
	notices, err := n.Store.TakeNotices(ctx)
	if err != nil || len(notices) == 0 {
		return err
	}
	mayHaveArrived, err := post(ctx, n.Webhook, notice.MessageOf(notices))
	if !mayHaveArrived {
		return errors.Join(err, n.Store.ReturnNotices(context.WithoutCancel(ctx), notices))
	}
	return err
}

// post's errors leave out the address, which holds the webhook's secret.
func post(ctx context.Context, address, text string) (mayHaveArrived bool, err error) {
	body, _ := json.Marshal(struct { // a string always encodes
		Text string `json:"text"`
	}{text})
	var written atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(info httptrace.WroteRequestInfo) { written.Store(info.Err == nil) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	var answer *http.Response
	if err == nil {
		request.Close = true // Notices are rare, and a connection that went stale would lose one.
		request.Header.Set("Content-Type", "application/json")
		answer, err = webhookClient.Do(request)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return written.Load(), err
	}
	defer answer.Body.Close()
	if !traffic.Accepted(answer.StatusCode) {
		return false, fmt.Errorf("the webhook answered %d", answer.StatusCode)
	}
	return true, nil
}
