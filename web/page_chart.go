package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/web/chart"
	"example.org/stargazer/web/internal/request"
)

// chartFile is a plot that stands alone.
type chartFile struct {
	frame
	chart.Plot
	Source string // the address of its page, if that is public
}

// KeyPlace lays the keys out in four columns.
func (chartFile) KeyPlace(i int) string {
	return fmt.Sprintf("translate(%d %d)", 84+i%4*172, 392+i/4*20)
}

// chart serves one plot. It takes its page's parameters, and has the same usual range.
func (s *side) chart(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	name := p.PathText("name")
	var plots []plotView
	var page frame
	var err error
	switch {
	case name == "exchange" && s.shows.Exchange:
		var exchange exchangePage
		exchange, err = s.exchangePageOf(r, p)
		page, plots = exchange.frame, exchange.Plots
	case strings.HasPrefix(name, "server-"):
		var server serverPage
		server, err = s.serverPageOf(r, p, p.Host(s.config.Names))
		page, plots = server.frame, server.Plots
	case r.URL.Query().Get("name") != "":
		var software softwarePage
		software, err = s.softwarePageOf(r, p)
		page, plots = software.frame, slices.Concat(software.Growth, software.ReleasePlots)
	default:
		var changes changesPage
		changes, err = s.changesPageOf(r, p)
		page, plots = changes.frame, changes.Plots
	}
	if err != nil {
		return err
	}
	i := slices.IndexFunc(plots, func(plot plotView) bool { return plot.Name == name })
	if i < 0 {
		return request.NotFound("there is no such chart, or too little is known to draw it; each page links to the charts that it has")
	}
	file := chartFile{frame: page, Plot: plots[i].Plot}
	if s.name == stargazer.Public {
		file.Source = page.Address()
	}
	return s.views.write(w, http.StatusOK, "image/svg+xml; charset=utf-8", "chart", "chart-file", file)
}
