package seeds

import (
	"regexp"
	"strconv"
	"strings"

	"example.org/stargazer/stargazer"
)

// The headings under which an entry keeps its sizes, whatever the file calls them.
const (
	activeHeading   = "active accounts"
	accountsHeading = "all accounts"
)

var (
	activeField   = regexp.MustCompile(`^(stats|usage)?(users)?(mau|(monthly|month)?active(users?|accounts)?((per|last)?month|monthly)?(count)?)$`)
	accountsField = regexp.MustCompile(`^(stats|usage)?(total|numberof|num)?(users?|accounts?)(count|total)?$`)
	notALetter    = regexp.MustCompile(`[^a-z0-9]+`)

	// thousands matches a number whose digits are grouped, as spreadsheets of any country write it.
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}([.,'’\pZ]\d{3})+$`)
)

// sizeHeading returns which size a column or field holds, or nothing.
func sizeHeading(name string) string {
	switch name = notALetter.ReplaceAllString(strings.ToLower(name), ""); {
	case activeField.MatchString(name):
		return activeHeading
	case accountsField.MatchString(name):
		return accountsHeading
	}
	return ""
}

// size returns an entry's activity, as the census would measure it.
func (e entry) size() stargazer.Count {
	server := stargazer.Server{Description: stargazer.Description{Accounts: countOf(e.text(accountsHeading)), MonthlyActive: countOf(e.text(activeHeading))}}
	return stargazer.Count{N: server.Activity(), Known: server.Accounts.Known || server.MonthlyActive.Known}
}

// countOf is unknown for what is no count. A size is only a hint, so that is no error.
func countOf(text string) stargazer.Count {
	if text = strings.TrimSpace(text); thousands.MatchString(text) {
		text = notALetter.ReplaceAllString(text, "")
	}
	n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || !(n >= 0 && n < 1e15) {
		return stargazer.Count{}
	}
	return stargazer.CountOf(int64(n))
}
