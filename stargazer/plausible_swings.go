package stargazer

import "slices"

const keptReadings = 4

// Swings is a server's latest numbers of accounts, if any of them is large. Its JSON form is stored.
type Swings struct {
	Accounts [keptReadings]int64 `json:"accounts,omitzero"` // oldest first
	Readings int                 `json:"readings,omitzero"`
	Doubted  bool                `json:"doubted,omitzero"`
}

func (s Swings) doubt() Suspicion {
	if s.Doubted {
		return Swinging
	}
	return ""
}

// after takes in a reading. Once doubted, the accounts stay so until they are steady.
func (s Swings) after(previous, fresh Count) Swings {
	if !fresh.Known {
		return s
	}
	readings := slices.Clone(s.Accounts[:s.Readings])
	if len(readings) == 0 && previous.Known {
		readings = append(readings, previous.N)
	}
	if readings = append(readings, fresh.N); slices.Max(readings) < believable.SwingAccounts {
		return Swings{}
	}
	next := Swings{Doubted: swingBothWays(readings)}
	next.Readings = copy(next.Accounts[:], readings[max(len(readings)-keptReadings, 0):])
	next.Doubted = next.Doubted || s.Doubted && !steady(next.Accounts[:next.Readings])
	return next
}

// swingBothWays spares one excursion that ends where it began, such as a wave of spam and its removal.
func swingBothWays(readings []int64) bool {
	var rises, falls int
	var from, to int64
	for i, after := range readings[1:] {
		before := readings[i]
		low, high := min(before, after), max(before, after)
		if high < believable.SwingAccounts || float64(high-low) <= float64(low)*float64(believable.SwingPercent)/100 {
			continue
		}
		if to = after; rises+falls == 0 {
			from = before
		}
		if after > before {
			rises++
		} else {
			falls++
		}
	}
	return rises > 0 && falls > 0 && (rises+falls > 2 || !steady([]int64{from, to}))
}

func steady(readings []int64) bool {
	for i, after := range readings[1:] {
		if !near(CountOf(readings[i]), CountOf(after), believable.SteadyPercent) {
			return false
		}
	}
	return true
}
