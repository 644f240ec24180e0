package api

import (
	"net/http"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/internal/request"
)

type seriesJSON struct {
	Days     []dayJSON            `json:"days"`
	Software []softwareSeriesJSON `json:"software"`
	Provenance
}

type softwareSeriesJSON struct {
	Name string    `json:"name"`
	Days []dayJSON `json:"days"`
}

type dayJSON struct {
	Day           stargazer.Day   `json:"day"`
	Servers       int64           `json:"servers"`
	Accounts      stargazer.Count `json:"accounts"`
	MonthlyActive stargazer.Count `json:"monthly_active"`
	Posts         stargazer.Count `json:"posts"`
}

// daysJSONOf starts with the first day on which the group had a server.
func daysJSONOf(days []stats.DaySums[stats.Group], group stats.Group) []dayJSON {
	for len(days) > 0 && days[0].Groups[group].Servers == 0 {
		days = days[1:]
	}
	return each(days, func(day stats.DaySums[stats.Group]) dayJSON {
		sums := day.Groups[group]
		return dayJSON{day.Day, sums.Servers, sums.Accounts.Sum(), sums.MonthlyActive.Sum(), sums.Posts.Sum()}
	})
}

// Series answers with the totals at the end of each finished day.
func (a *API) Series(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	software := p.Compared("software")
	times, err := p.CheckPeriod(a.config.Store, 0)
	if err != nil {
		return err
	}
	period := stats.Period{From: times.From, At: stargazer.LastDayBy(times.At).End()}
	days, err := a.config.Census.Series(r.Context(), period, software)
	if err != nil {
		return err
	}
	answer := seriesJSON{daysJSONOf(days, stats.Group{Dimension: stats.InAll}), []softwareSeriesJSON{}, a.config.Provenance}
	for _, name := range software {
		if own := daysJSONOf(days, stats.Group{Dimension: stats.BySoftware, Name: name}); len(own) > 0 {
			answer.Software = append(answer.Software, softwareSeriesJSON{name, own})
		}
	}
	return writeJSON(w, encode(answer))
}
