package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

const eventsToken = "a-token-for-tests"

// counting starts serve with events on, and returns its private side. Close to
// midnight it first waits for the next day, so that a test's counts share one.
func (w *world) counting(flags ...string) *service {
	w.t.Helper()
	if !slices.Contains(w.env, "STARGAZER_EVENTS_TOKEN="+eventsToken) {
		w.env = append(w.env, "STARGAZER_EVENTS_TOKEN="+eventsToken)
		if left := time.Until(stargazer.DayOf(time.Now()).Plus(1).Start()); left < patience {
			time.Sleep(left)
		}
	}
	s := w.serve(append(flags, "--admin-listen", "127.0.0.1:0")...)
	return &service{process: s.process, url: s.urlOf("private")}
}

// tapping is counting with the tap on as well.
func (w *world) tapping(upstream string) *service {
	w.t.Helper()
	return w.counting("--tap-listen", "127.0.0.1:0", "--tap-upstream", upstream)
}

// statusOf returns 0 for no answer.
func statusOf(client *http.Client, request *http.Request) int {
	response, err := client.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (s *service) report(lines string) (status int) {
	s.t.Helper()
	request, err := http.NewRequest(http.MethodPost, s.url+"/events", strings.NewReader(lines))
	expect.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+eventsToken)
	return statusOf(client, request)
}

// counts is the API's answer for a day, or one of its rows.
type counts struct {
	Host                             string
	Received, Sent, Failed, Accounts int
	MeanDurationMS                   int  `json:"mean_duration_ms"`
	LowerBound                       bool `json:"accounts_lower_bound"`
	Types                            []struct {
		Type           string
		Received, Sent int
	}
	Failures []struct {
		Kind   string
		Failed int
	}
	Servers []counts
}

// row gives a host's accounts, its types as {type received sent}, and its failures.
func (c counts) row(host string) string {
	for _, row := range c.Servers {
		if row.Host == host {
			return fmt.Sprint(row.Accounts, row.Types, row.Failures)
		}
	}
	return "no row"
}

// today returns the day's counts once they hold that many activities.
func (s *service) today(activities int) (day counts) {
	s.t.Helper()
	s.until(fmt.Sprint(activities, " activities"), func() bool {
		day = counts{}
		expect.NoError(s.t, json.Unmarshal([]byte(s.page("/api/v1/exchange")), &day))
		return day.Received+day.Sent >= activities
	})
	expect.Equal(s.t, "activities", day.Received+day.Sent, activities)
	return day
}
