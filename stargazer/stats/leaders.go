package stats

import "slices"

// Leaders keeps the first items of an order, in memory that does not grow with the items it is given.
type Leaders[T any] struct {
	Limit int
	Order func(a, b T) int
	items []T
	full  bool // the first Limit items are sorted, and no item that comes after them is needed
}

// Add takes in an item.
func (l *Leaders[T]) Add(item T) {
	if l.full && l.Order(item, l.items[l.Limit-1]) > 0 {
		return
	}
	if l.items = append(l.items, item); len(l.items) >= 2*l.Limit {
		l.Sorted()
	}
}

// Sorted returns up to Limit items, in order.
func (l *Leaders[T]) Sorted() []T {
	slices.SortFunc(l.items, l.Order)
	l.items = l.items[:min(len(l.items), l.Limit)]
	l.full = l.Limit > 0 && len(l.items) == l.Limit
	return l.items
}
