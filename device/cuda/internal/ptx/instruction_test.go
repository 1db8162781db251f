package ptx

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

// evaluate runs a body once for each triple, given in %a, %b and %c, and returns each %d.
func evaluate(t *testing.T, body string, triples ...[3]uint64) []uint64 {
	r := newRig(t, snippet(`
		mad.wide.u32 %data, %ctaid.x, 24, %data;
		ld.u64 %a, [%data]; ld.u64 %b, [%data+8]; ld.u64 %c, [%data+16];`+body+`; st.u64 [%data], %d;`), "k")
	data := upload(r, triples...)
	r.run(linear(len(triples), 1, data))
	results := download[[3]uint64](r, data, len(triples))
	return tabulate(len(triples), func(i int) uint64 { return results[i][0] })
}

// Each answer was worked out from the instruction's description in the PTX ISA.
func TestKnownAnswers(t *testing.T) {
	const (
		ones     = math.MaxUint64
		nan      = 0x7fffffff
		minus0   = 0x80000000
		asNumber = "; selp.u32 %d, 1, 0, %p1"
		reload   = "; ld.u32 %d, [%data]"
	)
	s, d := fromSingle, fromDouble
	for _, c := range []struct {
		body    string
		a, b, c uint64
		bits    int
		want    uint64
	}{
		{"mul.hi.s32 %d, %a, %b", ones, 2, 0, 32, 0xffffffff},
		{"mul.hi.u32 %d, %a, %b", ones, 2, 0, 32, 1},
		{"mul.hi.u64 %d, %a, %b", ones, ones, 0, 64, ones - 1},
		{"mad.hi.s64 %d, %a, %b, %c", ones, ones, 5, 64, 5},
		{"mad.wide.s32 %d, %a, %b, %c", 0xffffffff, 3, 1 << 40, 64, 1<<40 - 3},
		{"mul.wide.u16 %d, %a, %b", ones, ones, 0, 32, 0xfffe0001},
		{"div.s32 %d, %a, %b", 0xfffffff9, 2, 0, 32, 0xfffffffd},
		{"rem.s32 %d, %a, %b", 0xfffffff9, 2, 0, 32, 0xffffffff},
		{"div.u32 %d, %a, %b", 1, 1 << 32, 0, 32, 0xffffffff},
		{"abs.s16 %d, %a", 0xfffe, 0, 0, 16, 2},
		{"min.s32 %d, %a, %b", 0xffffffff, 1, 0, 32, 0xffffffff},
		{"min.u32 %d, %a, %b", 0xffffffff, 1, 0, 32, 1},
		{"shl.b32 %d, %a, %b", 1, 33, 0, 32, 0},
		{"shr.s32 %d, %a, %b", minus0, 99, 0, 32, 0xffffffff},
		{"shr.u32 %d, %a, %b", ones, 28, 0, 32, 15},
		{"shf.l.wrap.b32 %d, %a, %b, %c", 0xabcd0000, 0x1234, 40, 32, 0x1234ab},
		{"shf.r.clamp.b32 %d, %a, %b, %c", 1, 2, 40, 32, 2},
		{"bfe.u32 %d, %a, %b, %c", 0xabcd, 4, 8, 32, 0xbc},
		{"bfe.s32 %d, %a, %b, %c", 0xabcd, 4, 8, 32, 0xffffffbc},
		{"bfe.s32 %d, %a, %b, %c", minus0, 28, 8, 32, 0xfffffff8},
		{"bfi.b32 %d, %a, %b, 8, 4", 0xf5, 0xabcd, 0, 32, 0xa5cd},
		{"prmt.b32 %d, %a, %b, %c", 0x33221180, 0x77665544, 0x8714, 32, 0xff771144},
		{"clz.b32 %d, %a", 1 << 32, 0, 0, 32, 32},
		{"popc.b32 %d, %a", ones, 0, 0, 32, 32},
		{"brev.b32 %d, %a", 6, 0, 0, 32, 0x60000000},
		{"bfind.s32 %d, %a", 0xfffffff0, 0, 0, 32, 3},
		{"bfind.shiftamt.u32 %d, %a", 16, 0, 0, 32, 27},
		{"add.cc.u64 %d, %a, %b; addc.u64 %d, %c, 0", ones, 1, 7, 64, 8},
		{"sub.cc.u32 %d, %a, %b; subc.u32 %d, %c, 0", 0, 1, 7, 32, 6},
		{"mov.b64 %d, {%a, %b, %c, %a}", 0x10001, 2, 3, 64, 0x0001000300020001},
		{"mov.b64 {_, %d}, %a", 5 << 32, 0, 0, 32, 5},
		{"ld.s8 %d, [%data]", 0x80, 0, 0, 32, 0xffffff80},
		{"ld.const.v2.u32 {%a, %b}, [table]; mov.b64 %d, {%a, %b}", 1, 1, 0, 64, 7},

		{"atom.cas.b32 %d, [%data], %b, %c" + reload, 4, 4, 9, 32, 9},
		{"atom.cas.b32 %d, [%data], %b, %c" + reload, 4, 5, 9, 32, 4},
		{"atom.exch.b32 %d, [%data], %b", 4, 5, 0, 32, 4},
		{"red.inc.u32 [%data], %b" + reload, 4, 4, 0, 32, 0},
		{"red.dec.u32 [%data], %b" + reload, 0, 4, 0, 32, 4},
		{"red.max.s32 [%data], %b" + reload, ones, 4, 0, 32, 4},
		{"red.add.f32 [%data], %b" + reload, s(1), s(2), 0, 32, s(3)},

		{"setp.lt.s16 %p1, %a, %b" + asNumber, 0x8000, 1, 0, 32, 1},
		{"setp.lo.u32 %p1, %a, %b" + asNumber, minus0, 1, 0, 32, 0},
		{"setp.ne.f32 %p1, %a, %b" + asNumber, nan, 0, 0, 32, 0},
		{"setp.neu.f32 %p1, %a, %b" + asNumber, nan, 0, 0, 32, 1},
		{"setp.eq.f32 %p1, %a, %b" + asNumber, minus0, 0, 0, 32, 1},
		{"setp.gt.ftz.f32 %p1, %a, %b" + asNumber, 1, 0, 0, 32, 0},
		{"setp.nan.f64 %p1, %a, %b" + asNumber, 0, ones, 0, 32, 1},
		{"mov.pred %p2, 0; setp.eq.and.u32 %p3|%p1, %a, %b, !%p2" + asNumber, 1, 2, 0, 32, 1},
		{"set.le.f32.s32 %d, %a, %b", 2, 2, 0, 32, s(1)},
		{"testp.subnormal.f32 %p1, %a" + asNumber, 1, 0, 0, 32, 1},

		{"min.f32 %d, %a, %b", nan, s(2), 0, 32, s(2)},
		{"max.f64 %d, %a, %b", d(-2), ones, 0, 64, d(-2)},
		{"min.f32 %d, %a, %b", 0, minus0, 0, 32, minus0},
		{"copysign.f32 %d, %a, %b", s(-1), s(3), 0, 32, s(-3)},
		{"sqrt.rn.f32 %d, %a", s(-1), 0, 0, 32, nan},
		{"mul.ftz.f32 %d, %a, %b", s(-0x1p-126), s(0.5), 0, 32, minus0},
		{"mul.ftz.f32 %d, %a, %b", 1, s(0x1p100), 0, 32, 0},
		{"add.sat.f32 %d, %a, %b", s(1), s(1), 0, 32, s(1)},
		{"add.sat.f32 %d, %a, %b", nan, s(1), 0, 32, 0},
		{"sub.rm.f32 %d, %a, %a", s(1), 0, 0, 32, minus0},
		{"mul.rm.f32 %d, %a, %b", 0, s(1), 0, 32, 0},
		{"mul.rz.f64 %d, %a, %a", d(1e300), 0, 0, 64, d(math.MaxFloat64)},
		// 1 + 2⁻²³ + 2⁻²⁴ - 2⁻⁷⁰ is a tie once it has been rounded to float64.
		{"fma.rn.f32 %d, %a, %b, %c", s(0x1p-24 + 0x1p-47), s(1 - 0x1p-23), s(1 + 0x1p-23), 32, s(1 + 0x1p-23)},
		{"ex2.approx.f32 %d, %a", s(-3), 0, 0, 32, s(0.125)},
		{"lg2.approx.f32 %d, %a", minus0, 0, 0, 32, 0xff800000},
		{"div.approx.f32 %d, %a, %b", s(0x1p127), s(0x1p127), 0, 32, 0},
		{"rcp.approx.ftz.f64 %d, %a", d(3) + 99, 0, 0, 64, 0x3fd5555500000000},

		{"cvt.s64.s8 %d, %a", 0x180, 0, 0, 64, ones - 127},
		{"cvt.sat.u8.s32 %d, %a", 300, 0, 0, 32, 255},
		{"cvt.sat.s8.s32 %d, %a", minus0, 0, 0, 8, 0x80},
		{"cvt.rni.s32.f32 %d, %a", s(2.5), 0, 0, 32, 2},
		{"cvt.rmi.s32.f32 %d, %a", s(-0.5), 0, 0, 32, 0xffffffff},
		{"cvt.rzi.u32.f32 %d, %a", s(-7), 0, 0, 32, 0},
		{"cvt.rzi.s64.f64 %d, %a", d(0x1p63), 0, 0, 64, math.MaxInt64},
		{"cvt.rzi.s32.f32 %d, %a", nan, 0, 0, 32, 0},
		{"cvt.rzi.s32.f64 %d, %a", ones, 0, 0, 32, minus0},
		{"cvt.rpi.f64.f64 %d, %a", d(1.25), 0, 0, 64, d(2)},
		{"cvt.rn.f32.u64 %d, %a", 1<<63 + 1<<39 + 1, 0, 0, 32, s(0x1p63 + 0x1p40)},
		{"cvt.rz.f32.u32 %d, %a", ones, 0, 0, 32, s(0x1p32 - 256)},
		{"cvt.rm.f64.s64 %d, %a", ones - 1<<53, 0, 0, 64, d(-0x1p53 - 2)},
		{"cvt.rp.f32.f64 %d, %a", d(1e-300), 0, 0, 32, 1},
		{"cvt.ftz.f64.f32 %d, %a", 1, 0, 0, 64, 0},
	} {
		got := evaluate(t, c.body, [3]uint64{c.a, c.b, c.c})[0]
		assert.Equal(t, c.want, scalar{unsigned, c.bits}.extend(got), "%s of %#x, %#x, %#x", c.body, c.a, c.b, c.c)
	}
}
