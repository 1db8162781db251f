package ptx

import "math/bits"

// bitOperation returns an operation that counts or rearranges bits, and its number
// of sources, or nil.
func bitOperation(name string, t scalar) (op operation, arity int) {
	if t.bits < 32 {
		return nil, 0
	}
	spare := 64 - t.bits
	switch name {
	case "popc":
		return lanewise(func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a << spare)) }), 1
	case "clz":
		return lanewise(func(a, _, _ uint64) uint64 { return uint64(min(bits.LeadingZeros64(a<<spare), t.bits)) }), 1
	case "brev":
		return lanewise(func(a, _, _ uint64) uint64 { return bits.Reverse64(a << spare) }), 1
	case "bfind":
		return lanewise(func(a, _, _ uint64) uint64 { return uint64(highestBit(t, a)) }), 1
	case "bfind.shiftamt":
		return lanewise(func(a, _, _ uint64) uint64 {
			bit := highestBit(t, a)
			return pick(bit < 0, uint64(bit), uint64(t.bits-1-bit))
		}), 1
	case "bfe":
		return lanewise(func(a, start, length uint64) uint64 { return extractField(t, a, uint8(start), uint8(length)) }), 3
	case "prmt":
		return lanewise(permuteBytes), 3
	}
	return nil, 0
}

// highestBit returns the place of the highest bit that is not a sign bit, or -1.
func highestBit(t scalar, x uint64) int {
	if x = t.extend(x); t.kind == signed && int64(x) < 0 {
		x = ^x
	}
	return bits.Len64(x) - 1
}

func extractField(t scalar, x uint64, start, length uint8) uint64 {
	if length == 0 {
		return 0
	}
	if x = t.extend(x); t.kind == signed {
		x = uint64(int64(x) >> start)
	} else {
		x >>= start
	}
	return scalar{t.kind, min(int(length), 64)}.extend(x)
}

// permuteBytes picks four of the eight bytes in b and a, or the sign of each.
func permuteBytes(a, b, selectors uint64) (result uint64) {
	pool := b<<32 | u32.extend(a)
	for i := range 4 {
		selector := selectors >> (4 * i)
		picked := int8(pool >> (selector & 7 * 8))
		if selector&8 != 0 {
			picked >>= 7
		}
		result |= uint64(uint8(picked)) << (8 * i)
	}
	return result
}

// insertField decodes bfi, whose four sources take three steps.
func (d *decoder) insertField(t scalar) {
	dst, value, into, start, length := d.register(), d.source(t), d.source(t), d.source(u32), d.source(u32)
	place := d.derive(lanewise(func(start, length, _ uint64) uint64 {
		return (1<<uint8(length) - 1) << uint8(start)
	}), start, length)
	moved := d.derive(lanewise(func(value, start, _ uint64) uint64 { return value << uint8(start) }), value, start)
	d.compute(lanewise(func(moved, into, place uint64) uint64 { return moved&place | into&^place }), dst, moved, into, place)
}

// funnelShift decodes shf, which shifts a pair of registers and keeps half.
func (d *decoder) funnelShift() {
	direction, mode := d.choose("l", "r"), d.choose("wrap", "clamp")
	d.require(direction != "" && mode != "")
	left, wrap := direction == "l", mode == "wrap"
	d.compute(lanewise(func(low, high, n uint64) uint64 {
		pair, count := high<<32|u32.extend(low), pick(wrap, n%32, min(u32.extend(n), 32))
		return pick(left, pair<<count>>32, pair>>count)
	}), d.register(), d.sources(u32, 3)...)
}
