package store

import (
	"crypto/sha256"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

func pack(t rapid.TB, traffic traffic.Traffic) []byte {
	packed, err := packedTraffic{&traffic}.Value()
	if err != nil {
		t.Fatal(err)
	}
	return packed.([]byte)
}

func survivesPacking(t rapid.TB, exchanged traffic.Traffic) {
	var got traffic.Traffic
	if err := (packedTraffic{&got}).Scan(pack(t, exchanged)); err != nil || !reflect.DeepEqual(got, exchanged) {
		t.Fatalf("%+v came back as %+v, %v", exchanged, got, err)
	}
}

func everyKindOfTraffic(n int64) traffic.Traffic {
	all := traffic.Traffic{Timed: n, DurationMS: n}
	for _, kind := range append(slices.Clone(traffic.ActivityTypes), traffic.OtherActivity) {
		all.Received.Add(kind, n)
		all.Sent.Add(kind, n)
	}
	for _, kind := range traffic.Failures {
		all.Failed.Add(kind, n)
		all.Refused.Add(kind, n)
	}
	return all
}

func TestEveryKindOfTrafficHasACode(t *testing.T) {
	for _, n := range []int64{0, 1, -1, math.MaxInt64, math.MinInt64} {
		survivesPacking(t, everyKindOfTraffic(n))
	}
	if fields := reflect.TypeFor[traffic.Traffic]().NumField(); fields != int(durationField)+1 {
		t.Errorf("Traffic has %d fields: give the new one codes", fields)
	}
	if _, err := (packedTraffic{&traffic.Traffic{Sent: stargazer.Counts[traffic.ActivityType]{"Wave": 1}}}).Value(); err == nil {
		t.Error("a kind without a code is dropped in silence")
	}
}

func TestPackingLosesNothing(t *testing.T) {
	expect.Property(t, func(t *rapid.T) {
		var traffic traffic.Traffic
		for code, n := range rapid.MapOf(rapid.IntRange(0, len(trafficCodes)-1), rapid.Int64()).Draw(t, "numbers") {
			trafficCodes[code].set(&traffic, n)
		}
		survivesPacking(t, traffic)
	})
}

func TestThePackedFormNeverChanges(t *testing.T) {
	const codes, row = "94811822f2cf8970", "8b2496650270"
	if got := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, trafficCodes[:78]))); got != codes {
		t.Errorf("the codes of format 3 now hash to %s: only append to them", got)
	}
	traffic := traffic.Traffic{
		Sent: stargazer.Counts[traffic.ActivityType]{"Create": 20}, Failed: stargazer.Counts[traffic.Failure]{traffic.NoAnswer: 1}, Timed: 20, DurationMS: 9000,
	}
	if got := fmt.Sprintf("%x", pack(t, traffic)); got != row {
		t.Errorf("a row is now packed as %s", got)
	}
}

func TestDamagedTrafficIsAnError(t *testing.T) {
	for name, packed := range map[string][]byte{
		"cut short":            pack(t, traffic.Traffic{DurationMS: 1 << 40})[:4],
		"a code past the last": {0b0000_0001, 0b1111_1111, 0b1000_0000},
		"a number of 80 bits":  slices.Concat([]byte{0x80}, make([]byte, 9), slices.Repeat([]byte{0xff}, 11)),
		"too much padding":     {0, 0},
	} {
		if err := (packedTraffic{new(traffic.Traffic)}).Scan(packed); err == nil {
			t.Errorf("%s was read", name)
		}
	}
}

func FuzzPackedTraffic(f *testing.F) {
	f.Add(pack(f, everyKindOfTraffic(300)))
	f.Add(pack(f, traffic.Traffic{Timed: -1}))
	f.Fuzz(func(t *testing.T, packed []byte) {
		var traffic traffic.Traffic
		if (packedTraffic{&traffic}).Scan(packed) == nil {
			survivesPacking(t, traffic)
		}
	})
}
