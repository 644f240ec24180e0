package rank

import (
	"hash/fnv"
	"math/bits"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// hints are what is known of a name before its first visit, each as the index
// of a weight in the model. What those are worth is learnt, never set.
type hints struct {
	all   [19]hint
	count int
	// listedWorth is what a directory's size makes the name worth if it is a server, or 0.
	listedWorth float32
}

type hint struct {
	index uint16
	scale uint8 // multiplies the weight's variance, so that it is learnt faster
}

// A whole list, or a whole domain, can be made up. A few failures must be
// enough to believe that.
var scales = [kinds]uint8{firstInList: 16, underDomain: 4}

// The kinds of hint. Stored weights rest on these numbers, so add new kinds last.
const (
	anyName = iota
	votes
	meanPlace
	votesAndPlace
	firstInList
	alsoInList
	partOfList
	stretchOfList
	siblings
	underDomain
	topLevel
	firstLabel
	shape
	absences
	listPair
	domainLength
	firstLetters
	kinds
)

func hintsOf(e queue.Evidence, domain string) hints {
	var h hints
	name := string(e.Host)
	voteClass := min(e.Votes(), 2+bits.Len(uint(e.Votes())))
	place := e.PlaceSum / max(e.Votes(), 1)
	h.add(anyName)
	h.add(votes, voteClass)
	h.add(meanPlace, place*8/stargazer.Places)
	h.add(votesAndPlace, voteClass, place*4/stargazer.Places)
	h.addMention(firstInList, e.First)
	if e.Latest.Source != e.First.Source {
		h.addMention(alsoInList, e.Latest)
		h.add(listPair, e.First.Place*6/stargazer.Places, e.Latest.Place*6/stargazer.Places)
	}
	h.add(siblings, bits.Len(uint(e.Siblings)))
	if e.Siblings > 1 {
		h.add(underDomain, hashText(domain))
	}
	h.add(topLevel, hashText(name[strings.LastIndexByte(name, '.'):]))
	depth := strings.Count(name[:len(name)-len(domain)], ".")
	if label, _, _ := strings.Cut(name, "."); depth > 0 {
		h.add(firstLabel, hashText(label))
	} else { // a domain's own label never comes again, but its start may
		h.add(firstLetters, hashText(label[:min(len(label), 4)]))
	}
	h.add(domainLength, min(depth, 1), min(strings.IndexByte(domain, '.')/3, 6))
	digits := 0
	for _, c := range []byte(name) {
		if c >= '0' && c <= '9' {
			digits++
		}
	}
	h.add(shape, min(depth, 2), min(bits.Len(uint(digits)), 3))
	if size, given := e.ListedSize(); given {
		h.listedWorth = worthOf(size)
	}
	if e.Absences > 0 {
		h.add(absences, e.Absences)
	}
	return h
}

func (h *hints) addMention(kind int, m queue.Mention) {
	h.add(kind, int(m.Source))
	h.add(partOfList, int(m.Source), m.Place*10/stargazer.Places)
	h.add(stretchOfList, int(m.Source), m.Place*80/stargazer.Places)
}

func (h *hints) add(kind int, values ...int) {
	sum := uint64(kind + 1)
	for _, value := range values {
		sum = (sum*0x9e3779b97f4a7c15 ^ sum>>29) + uint64(value)
	}
	sum *= 0x9e3779b97f4a7c15
	h.all[h.count] = hint{index: uint16((sum ^ sum>>32) * 0x9e3779b97f4a7c15 >> 48), scale: max(scales[kind], 1)}
	h.count++
}

// hashText is FNV-1a. Stored weights rest on it, so it must not be seeded.
func hashText(text string) int {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(text)) // never fails
	return int(hash.Sum32())
}
