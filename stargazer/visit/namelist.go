package visit

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
)

// nameList holds distinct names in order, at the cost of their letters and about
// six bytes each. A slice and a map of three million names would take 250 MiB.
type nameList struct {
	blocks []*strings.Builder // each name is followed by a space
	// index is a hash table with open addressing. A used slot holds a name's position
	// in the blocks, under a few bits of its hash that are never all zero.
	index       []uint32
	count, size int
}

const (
	blockBytes   = 16 << 10
	positionBits = 26 // enough for twice stargazer.MaxPeersBytes
)

var nameSeed = maphash.MakeSeed()

// add ignores a name that is there already. It reports false if the list is full,
// which only names that grow when they are spelt in ASCII can bring about.
func (l *nameList) add(host stargazer.Host) bool {
	if l.count >= len(l.index)/8*7 {
		l.grow()
	}
	slot, tag := l.find(host)
	if *slot != 0 {
		return true
	}
	if l.size+len(host)+1 > stargazer.MaxPeersBytes {
		return false
	}
	if len(l.blocks) == 0 || l.blocks[len(l.blocks)-1].Len()+len(host)+1 > blockBytes {
		l.blocks = append(l.blocks, &strings.Builder{})
		l.blocks[len(l.blocks)-1].Grow(blockBytes)
	}
	block := l.blocks[len(l.blocks)-1]
	*slot = tag | uint32((len(l.blocks)-1)*blockBytes+block.Len())
	block.WriteString(string(host))
	block.WriteByte(' ')
	l.count, l.size = l.count+1, l.size+len(host)+1
	return true
}

// find returns the name's slot, or else the empty one where it belongs.
func (l *nameList) find(host stargazer.Host) (slot *uint32, tag uint32) {
	hash := maphash.String(nameSeed, string(host))
	tag = max(uint32(hash>>(32+positionBits)), 1) << positionBits
	for i := hash; ; i++ {
		slot = &l.index[i&uint64(len(l.index)-1)]
		if position := *slot ^ tag; *slot == 0 || position < 1<<positionBits && l.at(position) == host {
			return slot, tag
		}
	}
}

func (l *nameList) at(position uint32) stargazer.Host {
	name, _, _ := strings.Cut(l.blocks[position/blockBytes].String()[position%blockBytes:], " ")
	return stargazer.Host(name)
}

func (l *nameList) grow() {
	size := max(2*len(l.index), 64)
	l.dropIndex() // first, so that the two tables are not both in use
	l.index = make([]uint32, size)
	for i, block := range l.blocks {
		position := i * blockBytes
		for name := range strings.FieldsSeq(block.String()) {
			slot, tag := l.find(stargazer.Host(name))
			*slot = tag | uint32(position)
			position += len(name) + 1
		}
	}
}

// dropIndex frees the memory that only add needs.
func (l *nameList) dropIndex() { l.index = nil }

func (l *nameList) backward() iter.Seq[stargazer.Host] {
	return func(yield func(stargazer.Host) bool) {
		for _, block := range slices.Backward(l.blocks) {
			for _, name := range slices.Backward(strings.Fields(block.String())) {
				if !yield(stargazer.Host(name)) {
					return
				}
			}
		}
	}
}
