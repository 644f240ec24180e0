package export

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

// total is the figures of one group at the end of one day.
type total struct {
	Day       stargazer.Day
	Dimension stats.Dimension
	Rank      int64
	stats.NamedSums
	Uncounted stargazer.Counts[stargazer.Exclusion]
}

// Totals is the figures of the census at the end of each finished day.
var Totals = withRows(Table{
	Name: "totals", Key: []string{"day", "dimension", "rank"},
	Definition: "The totals of the counted servers at the end of each finished day: one row for all of them, and one for each software, country, CDN and network. " +
		fmt.Sprintf("A day has the %d largest groups of each. A server behind a CDN is in no country and no network. Small servers are in the network with no name.", stats.MaxGroups),
	state: func(ctx context.Context, source Source, at time.Time) (any, error) {
		return lastFinishedDay(ctx, source, at)
	},
}, totalRows, slices.Concat(
	[]column[total]{
		date("day", "The day, in UTC.", func(t *total) stargazer.Day { return t.Day }),
		text("dimension", "What the row's servers have in common: all, software, country, cdn or network.", func(t *total) string { return string(t.Dimension) }),
		text("name", "The software, the country's code, the CDN, or the network's latest name. Empty for all, and for the servers of which it is unknown.", func(t *total) string { return t.Name }),
		count("rank", "The row's place in its day and dimension, from 1: by servers, and then by name.", func(t *total) stargazer.Count { return stargazer.CountOf(t.Rank) }),
		count("servers", "The servers that counted.", func(t *total) stargazer.Count { return stargazer.CountOf(t.Servers) }),
		instant("oldest_reading", "When the oldest of their descriptions was read.", func(t *total) time.Time { return t.Oldest() }),
		instant("newest_reading", "When the newest was read.", func(t *total) time.Time { return t.Newest() }),
	},
	sumColumns("accounts", "accounts", func(t *total) stats.CoveredSum { return t.Accounts }),
	sumColumns("monthly_active", "accounts active in the last month", func(t *total) stats.CoveredSum { return t.MonthlyActive }),
	sumColumns("posts", "local posts", func(t *total) stats.CoveredSum { return t.Posts }),
	[]column[total]{
		number("hhi", "The Herfindahl–Hirschman index: the sum of the squares of each server's share of the row's monthly_active. "+
			"It is 1 if one server has all, and 1/n for n equal servers. Empty with no active account.",
			func(t *total) (float64, bool) { return t.Concentration.HHI(), t.Concentration.Known() }),
		number("shannon", "Shannon's index: the sum of -p ln p over the same shares. It is 0 if one server has all, and ln n for n equal servers.",
			func(t *total) (float64, bool) { return t.Concentration.Shannon(), t.Concentration.Known() }),
		uncounted(stargazer.IsDown, "down"),
		uncounted(stargazer.IsGone, "gone"),
		uncounted(stargazer.IsSuspect, "up, but suspect"),
		uncounted(stargazer.IsStale, "up and not suspect, but read too long ago"),
		count("asn", "The network's number. Given for the dimension network only.",
			func(t *total) stargazer.Count { return stargazer.Count{N: int64(t.ASN), Known: t.ASN != 0} }),
	},
))

// sumColumns returns a sum and its coverage.
func sumColumns(name, what string, of func(*total) stats.CoveredSum) []column[total] {
	return []column[total]{
		count(name, "The sum of the "+what+" that they report.", func(t *total) stargazer.Count { return of(t).Sum() }),
		count(name+"_servers", "The servers that stand behind "+name+".", func(t *total) stargazer.Count { return stargazer.CountOf(of(t).Servers) }),
		instant(name+"_oldest_reading", "When the oldest reading behind "+name+" was made.", func(t *total) time.Time { return of(t).Oldest() }),
		instant(name+"_newest_reading", "When the newest reading behind "+name+" was made.", func(t *total) time.Time { return of(t).Newest() }),
	}
}

func uncounted(exclusion stargazer.Exclusion, why string) column[total] {
	return count("uncounted_"+string(exclusion), "The listed servers that were left out as "+why+". Given for the dimension all only.",
		func(t *total) stargazer.Count {
			return stargazer.Count{N: t.Uncounted[exclusion], Known: t.Dimension == stats.InAll}
		})
}

func lastFinishedDay(ctx context.Context, source Source, at time.Time) (stargazer.Day, error) {
	if !at.IsZero() {
		return stargazer.LastDayBy(at), nil
	}
	now, err := source.Now(ctx)
	return stargazer.DayOf(now).Plus(-1), err
}

func totalRows(source Source, ctx context.Context, at time.Time) iter.Seq2[total, error] {
	return func(yield func(total, error) bool) {
		last, err := lastFinishedDay(ctx, source, at)
		if err != nil {
			yield(total{}, err)
			return
		}
		var grouper stats.Grouper
		daily := stats.NewDaily("", last.End(), grouper.GroupsOf)
		for timeline, err := range source.Timelines(ctx, last.End(), "software", "accounts", "monthly_active", "posts", "country", "cdn", "asn", "network") {
			if err != nil {
				yield(total{}, err)
				return
			}
			daily.Add(timeline)
		}
		for day := range daily.Days {
			all := stats.NamedSums{Sums: day.Groups[stats.Group{Dimension: stats.InAll}]}
			if !yield(total{day.Day, stats.InAll, 1, all, day.Uncounted}, nil) {
				return
			}
			for _, dimension := range []stats.Dimension{stats.BySoftware, stats.ByCountry, stats.ByCDN, stats.ByNetwork} {
				ranked := grouper.Ranked(day.Groups, dimension)
				for i, group := range ranked[:min(len(ranked), stats.MaxGroups)] {
					if !yield(total{day.Day, dimension, int64(i + 1), group, nil}, nil) {
						return
					}
				}
			}
		}
	}
}
