package stargazer

// Counts are numbers by kind.
type Counts[Kind ~string] map[Kind]int64

// Add raises one count.
func (c *Counts[Kind]) Add(kind Kind, n int64) {
	if *c == nil {
		*c = Counts[Kind]{}
	}
	(*c)[kind] += n
}

// Merge adds all of other.
func (c *Counts[Kind]) Merge(other Counts[Kind]) {
	for kind, n := range other {
		c.Add(kind, n)
	}
}

// Sum is the count of all kinds.
func (c Counts[Kind]) Sum() (sum int64) {
	for _, n := range c {
		sum += n
	}
	return sum
}
