// Worldmap turns the npm package world-atlas 2.0.2 (Natural Earth, public
// domain) into the outlines that the site embeds:
//
//	go run ./internal/worldmap node_modules/world-atlas > web/chart/world.txt
//
// Each line has a country's code, "land" or "dot", and an SVG path.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: worldmap FOLDER-OF-WORLD-ATLAS")
	}
	coarse, err := read(filepath.Join(os.Args[1], "countries-110m.json"))
	if err != nil {
		log.Fatal(err)
	}
	fine, err := read(filepath.Join(os.Args[1], "countries-50m.json"))
	if err != nil {
		log.Fatal(err)
	}
	for _, code := range slices.Sorted(maps.Keys(fine)) {
		largest := slices.MaxFunc(fine[code], func(a, b ring) int { return int(100 * (a.area() - b.area())) })
		if coarse[code] != nil && largest.area() >= leastArea {
			fmt.Printf("%s land %s\n", code, outline(coarse[code]))
		} else {
			fmt.Printf("%s dot M%.0f %.0fh0\n", code, largest[0][0], largest[0][1])
		}
	}
}

// leastArea is the size, in square units of the map, under which a country is a dot.
const leastArea = 20

type (
	point [2]float64
	ring  []point
)

func (r ring) area() (area float64) {
	for i, p := range r[1:] {
		area += r[i][0]*p[1] - p[0]*r[i][1]
	}
	return math.Abs(area / 2)
}

type topology struct {
	Transform struct{ Scale, Translate point }
	Arcs      [][]point
	Objects   struct {
		Countries struct {
			Geometries []struct {
				Type, ID   string
				Arcs       json.RawMessage
				Properties struct{ Name string }
			}
		}
	}
}

// unnumbered gives shapes with no ISO number the code that geolocation files use there.
var unnumbered = map[string]string{"Kosovo": "XK", "N. Cyprus": "CY", "Somaliland": "SO"}

// read returns each country's projected rings, but for Antarctica.
func read(name string) (map[string][]ring, error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var t topology
	if err := json.Unmarshal(content, &t); err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	countries := map[string][]ring{}
	for _, shape := range t.Objects.Countries.Geometries {
		code := unnumbered[shape.Properties.Name]
		if region, err := language.ParseRegion(shape.ID); err == nil {
			code = region.String()
		}
		if code == "" || code == "AQ" {
			continue
		}
		if shape.Type == "Polygon" {
			shape.Arcs = slices.Concat([]byte("["), shape.Arcs, []byte("]"))
		}
		var polygons [][][]int
		if err := json.Unmarshal(shape.Arcs, &polygons); err != nil {
			return nil, fmt.Errorf("read %s in %s: %w", code, name, err)
		}
		for _, arcs := range slices.Concat(polygons...) {
			countries[code] = append(countries[code], t.ring(arcs))
		}
	}
	return countries, nil
}

func (t topology) ring(arcs []int) (joined ring) {
	for _, index := range arcs {
		var arc ring
		var x, y float64
		for _, step := range t.Arcs[max(index, ^index)] {
			x, y = x+step[0], y+step[1]
			arc = append(arc, project(x*t.Transform.Scale[0]+t.Transform.Translate[0], y*t.Transform.Scale[1]+t.Transform.Translate[1]))
		}
		if index < 0 {
			slices.Reverse(arc)
		}
		joined = append(joined, arc...)
	}
	return joined
}

// seam is the longitude of the map's edge. It runs through the Bering Strait,
// so that Russia and Fiji stay whole.
const seam = -169

// project is the Equal Earth projection, onto a map 1,200 units wide with the
// origin where the equator meets the central meridian.
func project(longitude, latitude float64) point {
	const a1, a2, a3, a4, scale = 1.340264, -0.081106, 0.000893, 0.003796, 221
	lambda := (math.Mod(longitude-seam+360, 360) - 180) * math.Pi / 180
	m := math.Sqrt(3) / 2
	t := math.Asin(m * math.Sin(latitude*math.Pi/180))
	t2, t6 := t*t, math.Pow(t, 6)
	return point{
		scale * lambda * math.Cos(t) / (m * (a1 + 3*a2*t2 + t6*(7*a3+9*a4*t2))),
		-scale * t * (a1 + a2*t2 + t6*(a3+a4*t2)),
	}
}

// outline writes rings in whole, relative steps. Neighbours round alike, so
// their borders still meet.
func outline(rings []ring) string {
	var path strings.Builder
	for _, r := range rings {
		x, y := int(math.Round(r[0][0])), int(math.Round(r[0][1]))
		start := fmt.Sprintf("M%d %dl", x, y)
		var steps []string
		for _, p := range r[1 : len(r)-1] {
			dx, dy := int(math.Round(p[0]))-x, int(math.Round(p[1]))-y
			if dx > 500 || dx < -500 { // an islet on the seam
				steps = nil
				break
			}
			if dx != 0 || dy != 0 {
				steps, x, y = append(steps, fmt.Sprint(dx, dy)), x+dx, y+dy
			}
		}
		if len(steps) > 1 {
			path.WriteString(start + strings.Join(steps, " ") + "z")
		}
	}
	return strings.ReplaceAll(path.String(), " -", "-")
}
