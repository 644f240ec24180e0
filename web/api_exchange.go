package web

import (
	"cmp"
	"net/http"

	"example.org/stargazer/stargazer"
)

type exchangeJSON struct {
	Day      stargazer.Day `json:"day"`
	Finished bool          `json:"finished"`
	traffic
	Capped  stargazer.Flag `json:"capped"`
	Servers []traffic      `json:"servers"`
	Others  traffic        `json:"others"`
	provenance
}

func (s *Site) exchangeAnswer(w http.ResponseWriter, r *http.Request) error {
	p := paramsOf(r)
	date := p.day()
	if err := p.check(); err != nil {
		return err
	}
	now, err := s.config.Store.Now(r.Context())
	if err != nil {
		return err
	}
	day, err := s.ledger.day(r.Context(), cmp.Or(date, s.ledger.newest(now)), now)
	if err != nil {
		return err
	}
	answer := exchangeJSON{
		Day: day.Day, Finished: day.Day < stargazer.DayOf(now), traffic: day.total(),
		Capped:  stargazer.Flag{Yes: day.Capped, Known: day.Counted},
		Servers: day.named, Others: day.others(), provenance: s.provenance(),
	}
	return writeTagged(w, r, answer)
}
