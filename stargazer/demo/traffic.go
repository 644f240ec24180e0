package demo

import (
	"cmp"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/traffic"
)

// One known server in so many is a partner, beside the seeds.
const partnerOneIn = 3

// So that the list of partners shows each state, one partner in troubleOneIn has each
// of these troubles, for the last troubleDays or one more.
const (
	troubleOneIn = 29
	troubleDays  = 5

	brokenInbox, fallenSilent, newcomer, blockedByUs = 7, 11, 13, 17
)

// Both lists start with the most frequent.
var (
	activityTypes = []traffic.ActivityType{
		"Create", "Announce", "Like", "Delete", "Update", "Follow", "Undo", "Accept", "EmojiReact", traffic.OtherActivity,
	}
	failureStatuses = []int{http.StatusBadGateway, 0, http.StatusTooManyRequests, http.StatusUnauthorized, http.StatusUnprocessableEntity}
)

// simulatedTraffic makes up what one server exchanges with its partners. It is not safe
// for concurrent use.
type simulatedTraffic struct {
	*rand.Rand
	fediverse *lab.Fediverse
	partners  []stargazer.Host
	started   time.Time // when the history ended
}

func newTraffic(fediverse *lab.Fediverse, known []stargazer.Host, started time.Time) *simulatedTraffic {
	t := &simulatedTraffic{Rand: rand.New(rand.NewPCG(1, 0)), fediverse: fediverse, started: started}
	for i, host := range known {
		if i%partnerOneIn == 0 || slices.Contains(fediverse.Seeds(), host) {
			t.partners = append(t.partners, host)
		}
	}
	return t
}

// between returns the deliveries of a period within one day.
func (t *simulatedTraffic) between(from, to time.Time) (events []exchange.Event) {
	// Two sine waves, of a week and of about twenty days, keep the charts from being flat.
	date := float64(from.Unix() / (24 * 60 * 60))
	days := to.Sub(from).Hours() / 24 * (1 + 0.15*math.Sin(date*2*math.Pi/7) + 0.1*math.Sin(date/3.1))
	for i, host := range t.partners {
		site, exists := t.fediverse.Site(host, from)
		expected := days * (6 + 5*math.Pow(float64(site.Accounts.N), 0.55)) * (0.75 + t.Float64()/2)
		trouble, lately := i%troubleOneIn, from.After(t.started.AddDate(0, 0, -troubleDays-i%2))
		if trouble == newcomer && !lately {
			continue
		}
		if trouble == brokenInbox && lately {
			site.Status = cmp.Or(site.Status, http.StatusBadGateway)
		}
		if exists && site.Status == 0 && (trouble != fallenSilent || !lately) {
			answer := http.StatusAccepted
			if trouble == blockedByUs && lately {
				answer = http.StatusForbidden
			}
			for range t.roundRandomly(expected) {
				account := t.Int64N(1 + t.Int64N(1+min(site.Accounts.N-1, int64(4*math.Sqrt(float64(site.Accounts.N))))))
				events = append(events, exchange.Event{
					Host: host, Type: pickSkewed(t, activityTypes), Status: answer,
					Actor: "https://" + string(host) + "/users/" + lab.Canary + strconv.FormatInt(account, 10),
				})
			}
		}
		for range t.roundRandomly(expected * 0.4) {
			status := cmp.Or(site.Status, http.StatusAccepted)
			if !exists {
				status = 0
			} else if t.IntN(70) == 0 {
				status = pickSkewed(t, failureStatuses)
			}
			took := stargazer.CountOf(int64(float64(60+i*37%300) * (0.6 + t.ExpFloat64())))
			if status == 0 {
				took = stargazer.CountOf(10_000)
			}
			events = append(events, exchange.Event{Outbound: true, Host: host, Type: pickSkewed(t, activityTypes), Status: status, DurationMS: took})
		}
	}
	return events
}

// roundRandomly rounds up or down by chance, so that short periods add up to the right rate.
func (t *simulatedTraffic) roundRandomly(expected float64) int { return int(expected + t.Float64()) }

// pickSkewed draws each kind less often than the one before it.
func pickSkewed[T any](t *simulatedTraffic, kinds []T) T {
	return kinds[int(2*t.ExpFloat64())%len(kinds)]
}
