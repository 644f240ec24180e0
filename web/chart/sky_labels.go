package chart

import (
	"image"
	"slices"

	"example.org/stargazer/stargazer"
)

// lettering is a size of labels, in the chart's units, and how many stars get one.
type lettering struct {
	Screen      string
	Size, stars int
}

// A phone needs larger letters, so fewer fit.
var letterings = []lettering{{"wide", 17, 14}, {"narrow", 30, 7}}

type starLabels struct {
	lettering
	Labels []starLabel
}

const (
	longestLabel = 26  // characters
	skyEdge      = 474 // labels stay inside the rim
)

// starLabel is a name beside its star. The text is fitted to the box, so that
// labels stay apart in any font.
type starLabel struct {
	Host     stargazer.Host
	Text     string
	Box      image.Rectangle
	Baseline int
	From, To image.Point // a line from the star to its label
}

// labelStars labels the brightest stars, each on the free side from which the
// fewest faint ones must move. Only the first few are placed yet. A star with no free side goes without.
func labelStars(stars []star, placed int, letters lettering) (labels []starLabel) {
	var taken []image.Rectangle
	for _, s := range stars[:placed] {
		taken = append(taken, s.boxAt(s.Point))
	}
	for _, s := range stars[:min(len(stars), letters.stars)] {
		text := string(s.Host) // ASCII, so its width is known
		width := len(text)
		if width > longestLabel {
			text, width = text[:longestLabel-1]+"…", longestLabel
		}
		w, h, gap := width*letters.Size*3/5, letters.Size*5/4, int(s.Radius)+14
		var free []image.Rectangle
		for _, corner := range []image.Point{
			{gap, -h / 2}, {-gap - w, -h / 2}, {-w / 2, gap}, {-w / 2, -gap - h}, {0, gap}, {-w, gap}, {0, -gap - h}, {-w, -gap - h},
		} {
			box := image.Rect(0, 0, w, h).Add(s.Add(corner))
			if withinSky(box) && !slices.ContainsFunc(taken, box.Overlaps) {
				free = append(free, box)
			}
		}
		if len(free) > 0 {
			box := slices.MinFunc(free, func(a, b image.Rectangle) int { return starsUnder(a, stars) - starsUnder(b, stars) })
			nearest := image.Pt(min(max(s.X, box.Min.X-3), box.Max.X+3), min(max(s.Y, box.Min.Y), box.Max.Y))
			edge := s.Add(nearest.Sub(s.Point).Mul(int(s.Radius)).Div(gap))
			labels, taken = append(labels, starLabel{s.Host, text, box, box.Max.Y - h/4, edge, nearest}), append(taken, box.Inset(-8))
		}
	}
	return labels
}

func starsUnder(box image.Rectangle, stars []star) (count int) {
	for _, s := range stars {
		if s.In(box) {
			count++
		}
	}
	return count
}

func withinSky(box image.Rectangle) bool {
	farthest := image.Pt(max(-box.Min.X, box.Max.X), max(-box.Min.Y, box.Max.Y))
	return distance(farthest, image.Point{}) < skyEdge
}
