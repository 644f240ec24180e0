package web

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
)

// pager leads to the other pages of a list. The template of that name draws it.
type pager struct {
	Page, Pages int64
	Action      string     // the list's address, without a query
	Kept        url.Values // its other parameters
}

type pagerStep struct {
	Number   int64
	AfterGap bool
}

// Steps are the first page, the last, and those near this one.
func (p pager) Steps() (steps []pagerStep) {
	numbers := []int64{1, p.Pages}
	for number := max(p.Page-2, 1); number <= min(p.Page+2, p.Pages); number++ {
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	for i, number := range slices.Compact(numbers) {
		steps = append(steps, pagerStep{number, i > 0 && number > numbers[i-1]+1})
	}
	return steps
}

// Link is empty if there is no such page.
func (p pager) Link(number int64) string {
	if number < 1 || number > p.Pages {
		return ""
	}
	query := url.Values{"page": {strconv.FormatInt(number, 10)}}
	maps.Copy(query, p.Kept)
	return withQuery(p.Action, query)
}

func (p pager) Before() string { return p.Link(p.Page - 1) }
func (p pager) After() string  { return p.Link(p.Page + 1) }
