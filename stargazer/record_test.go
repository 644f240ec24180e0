package stargazer

import (
	"maps"
	"slices"
	"testing"
	"time"
)

var someDay = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

// mapDirectory holds servers that never changed, and where names point.
type mapDirectory struct {
	records  map[Host]Record
	pointers map[Host]Host
}

func (d mapDirectory) RecordOf(h Host) Record                   { return d.records[h] }
func (d mapDirectory) PointsTo(h Host) Host                     { return d.pointers[h] }
func (d mapDirectory) Lookalikes(Record) []Host                 { return slices.Sorted(maps.Keys(d.records)) }
func (d mapDirectory) CountsAt(h Host, _ time.Time) Description { return d.records[h].Description }
func (d mapDirectory) Neighbours(Host) Description              { return Description{} }

func describes(host, domain Host, software string, accounts int64) Report {
	return Report{Host: host, Outcome: Described, OwnDomain: domain, Description: Description{
		Software: software, Accounts: CountOf(accounts), Posts: CountOf(100 * accounts),
	}}
}

func firstRead(report Report) Record {
	return Record{Server: Server{Host: report.Host}}.AfterVisit(report, someDay, mapDirectory{})
}

func TestTheStatusAfterAVisit(t *testing.T) {
	outcomes := []Outcome{Described, Failed, Ended, KeptOut, BeyondReach}
	for before, want := range map[Status][]Status{
		Up:       {Up, Down, Gone, OptedOut, Up},
		Gone:     {Up, Down, Gone, OptedOut, Gone},
		Alias:    {Up, Alias, Alias, OptedOut, Alias},
		OptedOut: {Up, OptedOut, OptedOut, OptedOut, OptedOut},
	} {
		for i, outcome := range outcomes {
			if got := (Record{Server: Server{Status: before}}).AfterVisit(Report{Outcome: outcome}, someDay, mapDirectory{}); got.Status != want[i] {
				t.Errorf("%s, then %s, gives %s", before, outcome, got.Status)
			}
		}
	}
}

func TestWhoseAliasANameIs(t *testing.T) {
	d := mapDirectory{pointers: map[Host]Host{"hop.test": "big.test", "loop.test": "new.test"}, records: map[Host]Record{
		"big.test":    firstRead(describes("big.test", "big.test", "mastodon", 20_000)),
		"parked.test": firstRead(Report{Host: "parked.test", Outcome: KeptOut}),
		"erased.test": firstRead(Report{Host: "erased.test", Outcome: KeptOutByName}),
	}}
	points := func(to Host) Report { return Report{Outcome: PointsElsewhere, PointsTo: to} }
	for name, c := range map[string]struct {
		report Report
		want   Host
	}{
		"it points to a server":           {points("big.test"), "big.test"},
		"it points there by another name": {points("hop.test"), "big.test"},
		"it points back to itself":        {points("loop.test"), ""},
		"it points to a parked domain":    {points("parked.test"), ""},
		"it points to an erased server":   {points("erased.test"), "erased.test"},
		"it gives that server's domain":   {describes("", "big.test", "mastodon", 5), "big.test"},
		"the same, with other software":   {describes("", "big.test", "wordpress", 5), ""},
		"it is a twin under its own name": {describes("", "new.test", "mastodon", 20_030), "big.test"},
		"its counts are only a bit alike": {describes("", "new.test", "mastodon", 20_100), ""},
	} {
		if got := (Record{Server: Server{Host: "new.test"}}).AfterVisit(c.report, someDay.Add(time.Hour), d); got.AliasOf != c.want {
			t.Errorf("%s: an alias of %q", name, got.AliasOf)
		}
	}
}

func TestAnEarlierNamesPastIsMaskedByItsOriginal(t *testing.T) {
	past := Server{Description: Description{Title: "Owls", Accounts: CountOf(500)}, Location: Location{Country: "DE", City: "Bremen"}}
	alias := past
	alias.Status, alias.AliasOf = Alias, "new.test"
	if got := past.ShownOfPast(alias, firstRead(describes("new.test", "", "a", 5))); got.Title != "" || got.Location != (Location{Country: "DE"}) {
		t.Errorf("beside a small original it shows %+v", got)
	}
	if got := past.ShownOfPast(alias, firstRead(describes("new.test", "", "a", 500))); got != past {
		t.Errorf("beside a large original it shows %+v", got)
	}
	if alias.HasPublicPast(firstRead(Report{Outcome: KeptOut})) || alias.HasPublicPast(Record{NoHistory: true}) || !alias.HasPublicPast(Record{}) {
		t.Error("an original's wishes do not decide on its earlier name's past")
	}
}
