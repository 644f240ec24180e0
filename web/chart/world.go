package chart

import (
	_ "embed"
	"fmt"
	"strings"

	"example.org/stargazer/stargazer/stats"
)

// worldOutlines is written by internal/worldmap.
//
//go:embed world.txt
var worldOutlines string

// World is servers by country. Its shades go by powers of ten.
type World struct {
	Bare      string // the SVG path of the countries with no server
	Countries []mapCountry
	Legend    []mapShade
}

type mapCountry struct {
	Name, Path, Link string
	Dot              bool // too small to draw
	Servers          int64
	Shade            int
}

type mapShade struct {
	Shade int
	Label string
}

var mapShades = []mapShade{{1, "1–9"}, {2, "10–99"}, {3, "100–999"}, {4, "1,000 or more"}}

// WorldOf shades the countries, which are groups named by their codes.
func WorldOf(countries []stats.NamedSums, countryName, link func(code string) string) World {
	servers := map[string]int64{}
	for _, country := range countries {
		servers[country.Name] = country.Servers
	}
	var world World
	var bare strings.Builder
	var dots []mapCountry
	for line := range strings.Lines(worldOutlines) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		country := mapCountry{Servers: servers[fields[0]], Dot: fields[1] == "dot", Path: fields[2]}
		if country.Servers == 0 {
			bare.WriteString(country.Path)
			continue
		}
		country.Name, country.Shade = countryName(fields[0]), min(len(fmt.Sprint(country.Servers)), len(mapShades))
		country.Link = link(fields[0])
		world.Legend = mapShades[:max(len(world.Legend), country.Shade)]
		if country.Dot {
			dots = append(dots, country)
		} else {
			world.Countries = append(world.Countries, country)
		}
	}
	world.Bare, world.Countries = bare.String(), append(world.Countries, dots...)
	return world
}
