package stargazer

import (
	"testing"
	"time"
)

func TestAPassingFailureKeepsWhatTheDocumentLastSaid(t *testing.T) {
	whole := describes("web.a.test", "a.test", "mastodon", 500)
	whole.Description.OpenRegistrations = FlagOf(true)
	partial := whole
	whole.Description.Title, whole.Description.Languages = "Harbour", "en"
	whole.Description.Registration, whole.Description.PeerCount = ApprovalRegistration, CountOf(40)
	partial.OwnDomain, partial.Description.Title, partial.Unread = "", "Node", Unread{Instance: true, Peers: true}
	next := func(r Record, report Report) Record {
		return r.AfterVisit(report, r.LastVisit.Add(time.Hour), mapDirectory{})
	}

	first := firstRead(whole)
	r := next(next(first, partial), whole) // A whole reading starts the count again.
	for lapse := range MostLapses {
		if r = next(r, partial); !r.SameAs(first.Server) || r.Identity != first.Identity {
			t.Fatalf("after %d failures: %+v", lapse+1, r)
		}
	}
	if r = next(r, partial); r.Description != partial.Description || r.OwnDomain != first.OwnDomain {
		t.Errorf("a lasting failure keeps %+v", r)
	}
	closed := partial
	closed.Description.OpenRegistrations, closed.Description.Registration = FlagOf(false), ClosedRegistration
	if r = next(first, closed); r.Registration != ClosedRegistration || next(r, partial).Registration != "" {
		t.Error("an old registration outweighs NodeInfo")
	}
	partial.Unread = Unread{}
	if r = next(first, partial); r.Description != partial.Description {
		t.Errorf("withdrawn documents keep %+v", r)
	}
}

func TestTheRulesCoverHalfYearsCommentsAndProtocols(t *testing.T) {
	for name, c := range map[string]struct {
		read, kept Description
		suspect    bool
	}{
		"only known protocols":    {read: Description{Protocols: "Diaspora jane activitypub diaspora"}, kept: Description{Protocols: "activitypub diaspora"}},
		"a relay has no accounts": {read: Description{Software: "aoderelay", HalfYearActive: CountOf(9)}, kept: Description{Software: "aoderelay"}},
		"a 0 that means unknown":  {read: Description{Software: "misskey", Comments: CountOf(0)}, kept: Description{Software: "misskey"}},
		"a true 0":                {read: Description{Software: "lemmy", Comments: CountOf(0)}, kept: Description{Software: "lemmy", Comments: CountOf(0)}},
		"absurd comments":         {Description{Comments: CountOf(2e9)}, Description{Comments: CountOf(2e9)}, true},
		"an absurd half year":     {Description{HalfYearActive: CountOf(7e6)}, Description{HalfYearActive: CountOf(7e6)}, true},
	} {
		if r := firstRead(Report{Outcome: Described, Description: c.read}); r.Description != c.kept || r.Suspect() != c.suspect {
			t.Errorf("%s: %+v", name, r.Server)
		}
	}
}
