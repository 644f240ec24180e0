package exchange

import (
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"example.org/stargazer/stargazer"
)

// A line of another server's log names accounts, and may hold text that a partner chose. So each
// pattern is anchored at the line's start, and only a host and a status leave this file.

// logPrefix is what journalctl and Docker Compose put before a line, unless they are told not to.
var logPrefix = regexp.MustCompile(`^(?:(?:\pL{3,5}\.? [ \d]\d \d\d:\d\d:\d\d|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)[\d.:+Z-]* [\w.-]+ [\w.@-]+\[\d+\]: |[\w.-]+ +\| )`)

// logged is what a line says of a delivery.
type logged struct {
	program, address string
	status           int
	own              string // an address on our own server, if the line has one
}

// readLogLine returns the program that wrote a line, if it is about an attempt to deliver.
func readLogLine(line string, names stargazer.Names) (program string, event Event, counts bool) {
	line = strings.TrimRight(line, "\r\n")
	line = line[len(logPrefix.FindString(line)):]
	attempt := snacAttempt(line)
	if attempt.program == "" {
		attempt = goToSocialAttempt(line)
	}
	address, err := url.Parse(attempt.address)
	if err != nil || address.Host == "" || attempt.status != 0 && attempt.status < 100 {
		return "", event, false
	}
	if own, err := url.Parse(attempt.own); err == nil && strings.EqualFold(own.Host, address.Host) {
		return attempt.program, event, false
	}
	host, _ := names.Parse(address.Host) // One that is no server's name counts under Others.
	return attempt.program, Event{Outbound: true, Host: stargazer.Host(strings.Clone(string(host))), Status: attempt.status}, true
}

// The text in square brackets is the partner's answer.
var snacLine = regexp.MustCompile(`(?s)^\d\d:\d\d:\d\d output message: sent to inbox (\S+) \((-?\d{1,3})((?: [^\[\]]*)?)\)(?: \[.*\])?$`)

// snac accepts a follow at once, past its queue, and then logs the follower in place of the inbox.
var snacAcceptLine = regexp.MustCompile(`^\d\d:\d\d:\d\d post_message to actor (\S+) (-?\d{1,3})$`)

// snacTimeout is the status that snac makes up for a request that took too long.
const snacTimeout = 599

func snacAttempt(line string) logged {
	match := snacLine.FindStringSubmatch(line)
	// An inbox's address with spaces in it can hold a made-up status. The true one, an error of libcurl, then follows.
	if match != nil && strings.Contains(match[3], "(-") {
		return logged{}
	}
	if match == nil {
		match = snacAcceptLine.FindStringSubmatch(line)
	}
	if match == nil {
		return logged{}
	}
	status, _ := strconv.Atoi(match[2]) // It is digits.
	if status < 0 || status == snacTimeout {
		status = 0
	}
	return logged{program: "snac", address: match[1], status: status}
}

var (
	logField = regexp.MustCompile(`^(\w+)=("(?:[^"\\]|\\.)*"|[^\s"]*) `)
	// The message comes last, and its quotes may be unescaped. An error that holds no answer has no status at its start.
	goToSocialStatus = regexp.MustCompile(`^msg="?(?:http response: )?(\d{3})\b`)
)

// goToSocialFields are the fields before a line's message.
type goToSocialFields struct{ function, method, address, key string }

func goToSocialAttempt(line string) logged {
	if !strings.Contains(line, "DoOnce") { // Most lines are about requests that came in.
		return logged{}
	}
	var f goToSocialFields
	wanted := map[string]*string{"func": &f.function, "method": &f.method, "url": &f.address, "pubKeyID": &f.key}
	for !strings.HasPrefix(line, "msg=") {
		match := logField.FindStringSubmatch(line)
		if match == nil {
			return logged{}
		}
		if field := wanted[match[1]]; field != nil {
			if *field != "" {
				return logged{}
			}
			*field = strings.Trim(match[2], `"`)
		}
		line = line[len(match[0]):]
	}
	if f.function != "httpclient.(*Client).DoOnce" || f.method != http.MethodPost || f.key == "" {
		return logged{}
	}
	attempt := logged{program: "GoToSocial", address: f.address, own: f.key}
	if match := goToSocialStatus.FindStringSubmatch(line); match != nil {
		attempt.status, _ = strconv.Atoi(match[1]) // It is digits.
	}
	return attempt
}
