package export

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// others is no host's name, since it has no dot.
const others = "others"

type exchangeRow struct {
	traffic.Figures
	host     stargazer.Host
	failures stargazer.Counts[traffic.Failure]
	day      *exchangeDay
}

// exchangeDay is what the rows of a day have in common.
type exchangeDay struct {
	traffic.ExchangeDay
	receivedTypes, sentTypes string
}

func exchangeDayOf(day traffic.ExchangeDay) *exchangeDay {
	d := &exchangeDay{ExchangeDay: day, receivedTypes: typesText(day.Received)}
	if day.SawOutbound() {
		d.sentTypes = typesText(day.Sent)
	}
	return d
}

// typesText is a JSON object, by name. With a column for each type, the table
// would have over sixty more, most of them always 0.
func typesText(counts stargazer.Counts[traffic.ActivityType]) string {
	if len(counts) == 0 {
		return "{}"
	}
	encoded, _ := json.Marshal(counts) // names and whole numbers always encode
	return string(encoded)
}

// Exchange is the public daily exchange.
var Exchange = withRows(Table{
	Name: "exchange", Key: []string{"day", "host"},
	Definition: "What the observatory's own server exchanged on each finished day: one row for each server that may be named, " +
		"and then one for all others. A day's rows add up to its totals, but for accounts and the columns that begin with day_.",
	state: func(ctx context.Context, source Source, at time.Time) (any, error) {
		return finishedDays(ctx, source, at)
	},
}, exchangeRows, []column[exchangeRow]{
	date("day", "The day, in UTC.",
		func(r *exchangeRow) stargazer.Day { return r.day.Day }),
	text("host", "The other server's name, or "+others+" for small, suspect and undescribed servers and those that keep out.",
		func(r *exchangeRow) string { return cmp.Or(string(r.host), others) }),
	count("received", "Activities from it that were accepted.",
		func(r *exchangeRow) stargazer.Count { return r.Received }),
	count("sent", "Deliveries to it that were tried. Unknown on a day when no outbound delivery was reported.",
		func(r *exchangeRow) stargazer.Count { return r.Sent }),
	count("failed", "Those of them that got no 2xx answer.",
		func(r *exchangeRow) stargazer.Count { return r.Failed }),
	count("mean_duration_ms", "The mean time of the deliveries that were timed, in milliseconds.",
		func(r *exchangeRow) stargazer.Count { return r.MeanDurationMS }),
	count("accounts", "The distinct accounts behind what was received. They cannot be added up across days.",
		func(r *exchangeRow) stargazer.Count { return r.Accounts }),
	flag("accounts_lower_bound", "Whether there may have been more accounts. Always true for "+others+".",
		func(r *exchangeRow) stargazer.Flag { return r.LowerBound }),
	count("day_accounts", "The distinct accounts of the whole day, repeated on each of its rows.",
		func(r *exchangeRow) stargazer.Count { return stargazer.CountOf(r.day.Accounts) }),
	flag("day_accounts_lower_bound", "Whether the day may have had more accounts.",
		func(r *exchangeRow) stargazer.Flag { return stargazer.FlagOf(r.day.LowerBound) }),
	flag("capped", "Whether the day hit a bound on its servers or accounts.",
		func(r *exchangeRow) stargazer.Flag { return stargazer.FlagOf(r.day.Capped) }),
	failures(traffic.NoAnswer, "no answer"),
	failures(traffic.Refused, "401 or 403"),
	failures(traffic.InboxGone, "404 or 410"),
	failures(traffic.RateLimited, "429"),
	failures(traffic.Rejected, "any other status below 500"),
	failures(traffic.ServerError, "5xx"),
	count("day_mean_duration_ms", "The mean time of the whole day's timed deliveries, repeated on each of its rows.",
		func(r *exchangeRow) stargazer.Count { return r.day.MeanDurationMS() }),
	text("day_received_types", `What the whole day received, by type of activity, as a JSON object such as {"Create":3,"Like":2}. `+
		"It is repeated on each of the day's rows, and never given by server.",
		func(r *exchangeRow) string { return r.day.receivedTypes }),
	text("day_sent_types", "The same for what the whole day sent.",
		func(r *exchangeRow) string { return r.day.sentTypes }),
	flag("partial", "Whether the day was counted only in part, as the first is, or one with an outage. Unknown for days from before this was kept.",
		func(r *exchangeRow) stargazer.Flag { return r.day.Uptime.Partial(24 * time.Hour) }),
})

func failures(kind traffic.Failure, answer string) column[exchangeRow] {
	return count("failed_"+string(kind), "The failed deliveries to it that got "+answer+".",
		func(r *exchangeRow) stargazer.Count { return r.day.Outbound(r.failures[kind]) })
}

// finishedDays takes in the day of which at is the last moment.
func finishedDays(ctx context.Context, source Source, at time.Time) ([]traffic.ExchangeDay, error) {
	last := stargazer.Day("9999-12-31")
	if !at.IsZero() {
		last = stargazer.LastDayBy(at)
	}
	return source.ExchangeDays(ctx, "", last)
}

func exchangeRows(source Source, ctx context.Context, at time.Time) iter.Seq2[exchangeRow, error] {
	return func(yield func(exchangeRow, error) bool) {
		days, err := finishedDays(ctx, source, at)
		if err != nil {
			yield(exchangeRow{}, err)
			return
		}
		for _, totals := range days {
			day, err := source.PublicExchange(ctx, totals.Day)
			if err != nil {
				yield(exchangeRow{}, err)
				return
			}
			shared := exchangeDayOf(day)
			for _, row := range append(day.Servers, day.Others) {
				if !yield(exchangeRow{day.RowFigures(row), row.Host, row.Failed, shared}, nil) {
					return
				}
			}
		}
	}
}
