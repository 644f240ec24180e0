package queue

import (
	"crypto/sha256"
	"encoding/binary"

	"example.org/stargazer/stargazer"
)

// Lots is the number of different lots.
const Lots = 1 << 30

// LotOf returns a host's lot, which orders the survey and the tail's rotation. It
// is a hash under the database's own key, so nothing about a server predicts it.
func LotOf(key int64, host stargazer.Host) int64 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, uint64(key)), host...))
	return int64(binary.BigEndian.Uint32(sum[:]) % Lots)
}

// Draw is what became of a name that the survey drew.
type Draw string

// The draws.
const (
	DrawVisited Draw = "visited"
	DrawAbsent  Draw = "absent" // it is not in DNS
	DrawHeld    Draw = "held"   // its domain has used up its failed visits
)
