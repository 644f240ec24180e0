package exchange

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

var labNames = stargazer.Names{Lab: true}

func TestTheSignerIsTheKeysHost(t *testing.T) {
	for want, headers := range map[stargazer.Host][]http.Header{
		"a.test": {
			{"Signature": {`keyId="https://A.test/users/ann#main-key",algorithm="rsa-sha256",signature="x"`}},
			{"Signature": {`signature="x\",keyId=\"https://b.test\"", headers="keyId=", keyId="acct:ann@a.test"`}},
			{"Authorization": {`Signature keyId="https://a.test/@ann@b.test/main-key"`}},
			{"Signature": {`sig1=:eA==:`}, "Signature-Input": {`sig1=("@method" "content-digest");created=1;keyid="https://a.test/actor#key"`}},
		},
		traffic.Others: {
			{"Signature": {`keyId="https://a.test/k"`}, "Signature-Input": {`s=();keyid="https://bystander.test/k"`}},
			{"Signature": {`keyId="https://bystander.test/k", keyId = "https://a.test/k"`}},
			{}, {"Signature": {`keyId="https://a.test`}}, {"Signature": {`notkeyId="https://a.test"`}},
			{"Signature": {`keyId="https://192.0.2.1/ann"`}}, {"Authorization": {`Bearer keyId="https://a.test"`}},
		},
	} {
		for _, header := range headers {
			if got := signer(signaturesOf(header), labNames); got != want {
				t.Errorf("%v: %q, want %q", header, got, want)
			}
		}
	}
}

func TestActivitiesGiveATypeAndAnActor(t *testing.T) {
	for body, want := range map[string]string{
		`{"type": "Like", "actor": "ann"}`: "Like ann",
		`{"object": {"type": "Create", "actor": "bob"}, "type": "Announce", "actor": {"id": "ann"}}`: "Announce ann",
		`{"type": ["as:Follow", "x"], "actor": [{"id": "\u0061nn"}, "bob"]}`:                         "Follow ann",
		`{"type": "Like", "actor": "bob", "actor": "ann", "Actor": "cy", "name": "` + "\xff" + `"}`:  "Like ann",
		`{"type": "Like", "actor": "ann", "object": ` + strings.Repeat("[", MaxActivityBytes):        "other ",
		`{"type": "Chirp", "actor": 7}`:     "other ",
		`{"type": [], "actor": "ann"}`:      "other ann",
		`{"type": "Like", "actor": "ann", `: "other ",
		``:                                  "other ",
	} {
		if kind, actor := readActivity([]byte(body)); string(kind)+" "+actor != want {
			t.Errorf("%.99s: %s %s, want %s", body, kind, actor, want)
		}
	}
}

func knownType(kind traffic.ActivityType) bool {
	return kind == traffic.OtherActivity || slices.Contains(traffic.ActivityTypes, kind)
}

func FuzzDelivery(f *testing.F) {
	f.Add(`sig1=("a");keyid="https://a.test/ann#k", x="\""`, []byte(`{"type": ["Like"], "actor": {"id": "ann"}}`))
	f.Fuzz(func(t *testing.T, signature string, body []byte) {
		host := signer([]string{signature}, labNames)
		kind, _ := readActivity(body)
		if again, _ := labNames.Parse(string(host)); again != host || !knownType(kind) {
			t.Fatalf("host %q, type %q", host, kind)
		}
	})
}

func FuzzEvents(f *testing.F) {
	f.Add([]byte(`{"direction": "out", "host": "a.test", "actor": "x", "type": "Like", "status": 0, "duration_ms": 1.5}` + "\r\n"))
	ourWords := regexp.MustCompile(`^line \d+: (not a JSON object; send one a line|(direction|host|status|duration_ms) must be [\w ",]+)$`)
	f.Fuzz(func(t *testing.T, body []byte) {
		events, err := parseEvents(bytes.NewReader(body), labNames)
		if err != nil && (events != nil || !ourWords.MatchString(err.Error())) {
			t.Fatalf("%d events, and %q", len(events), err)
		}
		for _, event := range events {
			if !knownType(event.Type) || event.DurationMS.N < 0 {
				t.Fatalf("%+v", event)
			}
		}
	})
}
