package chart

import (
	"fmt"

	"example.org/stargazer/stargazer/traffic"
)

// These are in the picture's own units, which its template shares.
const dayWidth, trendHeight = 10, 100

// Trend is one partner's days as three SVG paths of bars. Failures cover the foot of what was sent.
type Trend struct {
	Width                  int
	Top                    int64 // the count at the upper edge
	Received, Sent, Failed string
}

// TrendOf draws a trend on its own scale.
func TrendOf(days *traffic.Trend) Trend {
	var highest int32
	for _, day := range days {
		highest = max(highest, day.Received, day.Sent)
	}
	top := int64(valueAxisOf(0, float64(highest), Count).high)
	bars := func(offset int, count func(traffic.PartnerDay) int32) string {
		var path []byte
		for i, day := range days {
			if n := int64(count(day)); n > 0 {
				path = fmt.Appendf(path, "M%d 0v-%dh4V0z", i*dayWidth+offset, (n*trendHeight+top-1)/top)
			}
		}
		return string(path)
	}
	return Trend{
		Width: len(days) * dayWidth, Top: top,
		Received: bars(1, func(d traffic.PartnerDay) int32 { return d.Received }),
		Sent:     bars(5, func(d traffic.PartnerDay) int32 { return d.Sent }),
		Failed:   bars(5, func(d traffic.PartnerDay) int32 { return d.Failed }),
	}
}
