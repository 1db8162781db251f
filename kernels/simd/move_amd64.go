//go:build !purego

package simd

import "github.com/distkern/distkern/kernels/tile"

// movers are the hand-written kernels of each instruction set.
var (
	avx2Movers   = tile.Movers{Widen: widenAll, Narrow: narrowAll, Find: tile.Find}
	avx512Movers = tile.Movers{Widen: widenAll, Narrow: narrowAll, Find: findAll}
)

func widenAll(dst []float64, src []float32)  { widen(&dst[:len(src)][0], &src[0], len(src)) }
func narrowAll(dst []float32, src []float64) { narrow(&dst[:len(src)][0], &src[0], len(src)) }

func findAll(found, offsets, entries []uint64, code int64) int {
	whole := len(entries) &^ 7
	n := find512(&found[:len(entries)][0], &offsets[:len(entries)][0], &entries[0], whole, code)
	return n + tile.Find(found[n:], offsets[whole:], entries[whole:], code)
}

//go:noescape
func widen(dst *float64, src *float32, n int)

//go:noescape
func narrow(dst *float32, src *float64, n int)

// find512 is tile.Find for a multiple of 8 entries.
//
//go:noescape
func find512(found, offsets, entries *uint64, n int, code int64) int
