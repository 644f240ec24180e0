package store

import "math/bits"

// bitString holds numbers in the exponential Golomb code, highest bit first, and is
// padded with zeros. Most counts of a day are under 6, and take half a byte or less.
type bitString struct {
	bytes []byte
	at    int // the next bit to read or write
}

func (b *bitString) write(n uint64, width int) {
	for width--; width >= 0; width-- {
		if b.at/8 == len(b.bytes) {
			b.bytes = append(b.bytes, 0)
		}
		b.bytes[b.at/8] |= byte(n>>width&1) << (7 - b.at%8)
		b.at++
	}
}

// writeNumber writes the low bits of n, as many as order, as they are. Before them
// comes the rest of n plus one, after a zero for each of its bits but the first.
func (b *bitString) writeNumber(n uint64, order int) {
	high := n>>order + 1
	b.write(high, 2*bits.Len64(high)-1)
	b.write(n, order)
}

func (b *bitString) left() int { return 8*len(b.bytes) - b.at }

func (b *bitString) read(width int) (n uint64) {
	for range width {
		n = n<<1 | uint64(b.bytes[b.at>>3]>>(7-b.at&7)&1)
		b.at++
	}
	return n
}

func (b *bitString) readNumber(order int) (n uint64, ok bool) {
	zeros := 0
	for ; ; zeros++ {
		if b.left() == 0 {
			return 0, false
		}
		if b.read(1) == 1 {
			break
		}
	}
	if zeros+order > 64 || zeros+order > b.left() {
		return 0, false
	}
	high := 1<<zeros | b.read(zeros)
	return (high-1)<<order | b.read(order), true
}

// ended reports whether only padding is left.
func (b *bitString) ended() bool {
	return b.left() == 0 || b.left() <= 8 && b.bytes[b.at/8]<<(b.at%8) == 0
}
