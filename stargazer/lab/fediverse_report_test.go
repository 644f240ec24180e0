package lab_test

import (
	"reflect"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/visit"
)

func TestReportIsWhatARealVisitFinds(t *testing.T) {
	l, _ := start(t)
	f := lab.NewFediverse(1, epoch)
	l.Populate(f)
	visitor, err := visit.New(visit.Config{
		UserAgent: stargazer.UserAgent("1", "https://sky.example"),
		Lab:       l.Network(), LabPort: int(l.Port()), Resolver: l.Resolver(), RootCAs: l.RootCAs(),
		Clock: lab.NewClock(epoch), // not the lab's, which a Crawl-delay would move
	})
	if err != nil {
		t.Fatal(err)
	}
	compare := func(host stargazer.Host, memory stargazer.Memory) stargazer.Memory {
		found := stargazer.Report{Host: host, Outcome: stargazer.NoSuchName}
		if addresses, err := visitor.LookUp(t.Context(), host); err == nil {
			found = visitor.Visit(t.Context(), stargazer.Plan{Host: host, Addresses: addresses, ReadPeers: true, Memory: memory})
		}
		played := f.Report(host, epoch, memory)
		found.Steps, found.Reason, played.Location = nil, "", stargazer.Location{}
		if !reflect.DeepEqual(found, played) {
			t.Errorf("found  %+v\nplayed %+v", found, played)
		}
		return found.Memory
	}
	for _, host := range f.Hosts() {
		if memory := compare(host, stargazer.Memory{}); memory.RobotsRefused {
			compare(host, memory)
		}
	}
}
