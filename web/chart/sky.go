package chart

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
)

const (
	// SkyServers is how many servers a Sky has room for.
	SkyServers = skyStars + skyDust

	skyStars  = 200 // each a link, and a row of the table
	skyDust   = 900 // the next largest, as specks
	skyBright = 40  // with a glow, which also makes them easier to tap
	skyMarks  = 6   // kinds of software with a shape and a colour of their own

	// The chart's own units, which its template shares. The origin is its centre.
	skyRadius   = 450
	longestLine = 210
	leastReach  = 9

	goldenAngle = 2 * math.Pi / (math.Phi * math.Phi) // spreads a spiral's points evenly
)

// Sky is the largest servers as a star chart.
type Sky struct {
	Stars       []star // the brightest first
	Legend      []skyMark
	Dust, Lines string // SVG paths
	Specks      int64
	Labels      []starLabels
}

type star struct {
	Host                    stargazer.Host
	Software                string
	Activity                int64
	Accounts, MonthlyActive stargazer.Count

	image.Point
	Radius float64
	Mark   int // 0 for software that the legend does not name
}

type skyMark struct {
	Mark     int
	Software string
}

// Count is the number of stars.
func (s Sky) Count() int64 { return int64(len(s.Stars)) }

// Glowing returns the brightest stars, faintest first, to be drawn in that order.
func (s Sky) Glowing() []star {
	glowing := slices.Clone(s.Stars[:min(len(s.Stars), skyBright)])
	slices.Reverse(glowing)
	return glowing
}

// Glow is the radius of the star's glow.
func (s star) Glow() int { return 20 + int(2.4*s.Radius) }

// placeOf depends on the name alone, so that a server keeps its place for good.
func placeOf(host stargazer.Host) image.Point {
	sum := sha256.Sum256([]byte(host))
	share := func(b []byte) float64 { return float64(binary.BigEndian.Uint32(b)) / (1 << 32) }
	sin, cos := math.Sincos(2 * math.Pi * share(sum[:4]))
	distance := skyRadius * math.Sqrt(share(sum[4:]))
	return image.Pt(int(distance*cos), int(distance*sin))
}

// Reach is the radius within which a click opens the star.
func (s star) Reach() float64 { return max(s.Radius, leastReach) }

// boxAt is the square around the star's reach.
func (s star) boxAt(place image.Point) image.Rectangle {
	return image.Rectangle{place, place}.Inset(-int(s.Reach()) - 1)
}

// freePlace returns the star's own place, unless its reach would overlap a name or the reach of
// a brighter star there. Then it returns the first free place on a spiral from it.
func (s star) freePlace(brighter []star, names []image.Rectangle) image.Point {
	home := placeOf(s.Host)
	for turn := 0.0; ; turn++ {
		sin, cos := math.Sincos(turn * goldenAngle)
		away := 2 * math.Sqrt(turn)
		place := home.Add(image.Pt(int(away*cos), int(away*sin)))
		overlaps := func(other star) bool {
			gap, least := place.Sub(other.Point), s.Reach()+other.Reach()
			return float64(gap.X*gap.X+gap.Y*gap.Y) < least*least
		}
		// Even the largest stars and the longest names cover only half of the sky, so there is always room.
		if distance(place, image.Point{}) <= skyRadius && !slices.ContainsFunc(brighter, overlaps) && !slices.ContainsFunc(names, s.boxAt(place).Overlaps) {
			return place
		}
	}
}

// SkyOf draws up to SkyServers servers, given the most active first.
func SkyOf(ranked []stargazer.Server) Sky {
	var s Sky
	for _, server := range ranked[:min(len(ranked), skyStars)] {
		s.Stars = append(s.Stars, star{Host: server.Host, Software: server.Software, Activity: server.Activity(), Accounts: server.Accounts, MonthlyActive: server.MonthlyActive})
	}
	s.Legend = legendOf(s.Stars)
	for i := range s.Stars {
		star := &s.Stars[i]
		// Activity spans six powers of ten, so areas in proportion would leave one star.
		brightness := math.Pow(float64(star.Activity)/float64(max(s.Stars[0].Activity, 1)), 0.36)
		star.Radius = math.Round(26+134*brightness) / 10
		star.Point = placeOf(star.Host)
		star.Mark = 1 + slices.IndexFunc(s.Legend, func(m skyMark) bool { return m.Mark > 0 && m.Software == star.Software })
	}
	s.arrange()
	var dust strings.Builder
	for _, speck := range ranked[len(s.Stars):] {
		place := placeOf(speck.Host)
		fmt.Fprintf(&dust, "M%d %dh0", place.X, place.Y)
		s.Specks++
	}
	s.Dust, s.Lines = dust.String(), constellations(s.Stars[:min(len(s.Stars), 2*skyBright)])
	return s
}

// arrange places the stars that may get a name, then their names, and then the others, so that no star takes a name's click.
func (s *Sky) arrange() {
	var names []image.Rectangle
	named := min(len(s.Stars), letterings[0].stars)
	for i := range named {
		s.Stars[i].Point = s.Stars[i].freePlace(s.Stars[:i], nil)
	}
	for _, letters := range letterings {
		labels := labelStars(s.Stars, named, letters)
		for _, label := range labels {
			names = append(names, label.Box)
		}
		s.Labels = append(s.Labels, starLabels{letters, labels})
	}
	for i := named; i < len(s.Stars); i++ {
		s.Stars[i].Point = s.Stars[i].freePlace(s.Stars[:i], names)
	}
}

// legendOf names the software with the most activity, and ends with a mark for all other.
func legendOf(stars []star) (legend []skyMark) {
	light := map[string]int64{}
	for _, s := range stars {
		light[s.Software] += s.Activity + 1
	}
	brighter := func(a, b string) int { return cmp.Or(cmp.Compare(light[b], light[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(light), brighter) {
		if name != "" && len(legend) < skyMarks {
			legend = append(legend, skyMark{len(legend) + 1, name})
		}
	}
	if len(light) > len(legend) {
		legend = append(legend, skyMark{})
	}
	return legend
}

// constellations joins each star to the nearest brighter one of its software.
func constellations(stars []star) string {
	var path strings.Builder
	for i, from := range stars {
		nearest, least := from.Point, float64(longestLine)
		for _, to := range stars[:i] {
			if length := distance(from.Point, to.Point); to.Software == from.Software && length < least {
				nearest, least = to.Point, length
			}
		}
		if nearest != from.Point && from.Software != "" {
			fmt.Fprintf(&path, "M%d %dL%d %d", from.X, from.Y, nearest.X, nearest.Y)
		}
	}
	return path.String()
}

func distance(a, b image.Point) float64 { return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) }
