package ptx

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func warpsRig(t *testing.T, name string) *rig { return newRig(t, testdata(t, "warps.ptx"), name) }

func TestReductionThroughShufflesAndSharedMemory(t *testing.T) {
	const n = 4000
	r := warpsRig(t, "block_sum")
	total := upload[int32](r, 0)
	counts := r.run(linear(3, 128, total, upload(r, tabulate(n, func(i int) int32 { return int32(i) })...), n/4))
	assert.Equal(t, []int32{n * (n - 1) / 2}, download[int32](r, total, 1))
	assert.EqualValues(t, 4*n+3*4, counts.BytesRead)
	assert.EqualValues(t, 3*4, counts.BytesWritten)
}

func TestDynamicSharedMemory(t *testing.T) {
	const threads = 75
	r := warpsRig(t, "reverse")
	values := tabulate(2*threads, func(i int) float64 { return float64(i) })
	xs := upload(r, values...)
	r.run(Launch{Grid: row(2), Block: row(threads), SharedBytes: 8 * threads, Args: []uint64{xs}})
	slices.Reverse(values[:threads])
	slices.Reverse(values[threads:])
	assert.Equal(t, values, download[float64](r, xs, 2*threads))
}

func TestDivergentLoop(t *testing.T) {
	var sums [8]uint32
	for i := range 64 {
		for x := i + 1; x != 1; sums[i/8]++ {
			x = [2]int{x / 2, 3*x + 1}[x%2]
		}
	}
	r := warpsRig(t, "collatz")
	out := r.Alloc(4 * 64)
	r.run(linear(1, 64, out))
	assert.Equal(t, tabulate(64, func(i int) uint32 { return sums[i/8] }), download[uint32](r, out, 64))
}

func TestShufflesAndVotes(t *testing.T) {
	for _, width := range []uint64{2, 8, 32} {
		r := warpsRig(t, "exchange")
		out := r.Alloc(4 * 7 * warpSize)
		r.run(linear(1, warpSize, out, width))
		got := download[[warpSize]uint32](r, out, 7)
		for lane := range uint64(warpSize) {
			want := []uint64{
				lane/width*width + 3%width,
				pick(lane%width >= 2, lane-2, lane),
				pick(lane%width+2 < width, lane+2, lane),
				0x49249249, 1, 0,
				pick(lane < 16, lane^1, 0),
			}
			assert.Equal(t, want, tabulate(7, func(i int) uint64 { return uint64(got[i][lane]) }), "width %d, lane %d", width, lane)
		}
	}
}

func TestAtomicMinimum(t *testing.T) {
	r := warpsRig(t, "first_negative")
	xs := make([]float32, 200)
	xs[77], xs[78], xs[150] = -1, -1, -1
	first := upload[uint64](r, math.MaxUint64)
	r.run(linear(4, 50, first, upload(r, xs...)))
	assert.Equal(t, []uint64{77}, download[uint64](r, first, 1))
}

func TestThreeDimensions(t *testing.T) {
	r := warpsRig(t, "place")
	grid, block := Dim{2, 3, 4}, Dim{5, 3, 7}
	n := grid.volume() * block.volume()
	out := r.Alloc(4 * n)
	r.run(Launch{Grid: grid, Block: block, Args: []uint64{out}})
	assert.Equal(t, tabulate(n, func(i int) uint32 { return uint32(i) }), download[uint32](r, out, n))
}

func TestGenericAddressesReachEverySpace(t *testing.T) {
	r := warpsRig(t, "spaces")
	out := r.Alloc(4 * 8)
	r.run(linear(1, 4, out, 4))
	assert.Equal(t, []float32{0.5, 3.5, 10, 40, 0, -3, 300, 303}, download[float32](r, out, 8))
}

const storeR1 = "mul.wide.u32 %a, %t, 4; add.u64 %a, %a, %data; st.global.u32 [%a], %r1;"

func TestPathsRejoinWhateverTheirOrderInTheText(t *testing.T) {
	r := newRig(t, snippet(`
		setp.lt.u32 %p1, %t, 8; @%p1 bra rare;
		join: activemask.b32 %r1;`+storeR1+` ret;
		rare: bra join;`), "k")
	out := r.Alloc(4 * 20)
	counts := r.run(linear(1, 20, out))
	assert.Equal(t, slices.Repeat([]uint32{1<<20 - 1}, 20), download[uint32](r, out, 20))
	assert.Equal(t, Counts{WarpInstructions: 10, ThreadInstructions: 9*20 + 8, BytesWritten: 80}, counts)
}

// The exit that no thread takes leaves the paths without a join.
func TestLanesWaitForEachOtherWithoutAJoin(t *testing.T) {
	const parted = `setp.lt.u32 %p1, %t, 8; @%p1 bra meet; setp.eq.u32 %p2, %t, 99; @%p2 exit; meet:`
	for _, exchange := range []string{
		"shfl.sync.bfly.b32 %r1, %t, 31, 31, -1;",
		`.shared .b32 s[32]; mad.lo.u32 %r2, %t, 4, s; st.shared.u32 [%r2], %t; bar.sync 0;
		 xor.b32 %r2, %r2, 124; ld.shared.u32 %r1, [%r2];`,
	} {
		r := newRig(t, snippet(parted+exchange+storeR1), "k")
		out := r.Alloc(4 * warpSize)
		r.run(linear(1, warpSize, out))
		assert.Equal(t, tabulate(warpSize, func(i int) uint32 { return uint32(31 - i) }), download[uint32](r, out, warpSize))
	}
}

func TestBarrierDoesNotWaitForThreadsThatExited(t *testing.T) {
	r := newRig(t, snippet("setp.ge.u32 %p1, %t, 3; @%p1 ret; bar.sync 0; mov.u32 %r1, 5;"+storeR1), "k")
	out := r.Alloc(4 * 3)
	r.run(linear(1, 64, out))
	assert.Equal(t, []uint32{5, 5, 5}, download[uint32](r, out, 3))
}
