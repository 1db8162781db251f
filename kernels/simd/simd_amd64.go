//go:build !purego

package simd

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/distkern/distkern/kernels/tile"
)

// AVX512 returns the AVX-512 kernels, or why they cannot run here.
func AVX512() (*tile.Set, error) {
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ {
		return nil, errors.New("this CPU lacks AVX-512 F or DQ")
	}
	return &avx512, nil
}

// AVX2 returns the AVX2 kernels, or why they cannot run here.
func AVX2() (*tile.Set, error) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil, errors.New("this CPU lacks AVX2 or FMA")
	}
	return &avx2, nil
}

// Both instruction sets add up with the same code, so their sums have the same bits.
var sums = [2]func(unsafe.Pointer, int) float64{sum32, pairwise64}

// sum32 adds float32s four by four, and accumulates those sums in float64.
//
//go:noescape
func sum32(data unsafe.Pointer, n int) float64

// sum64 adds float64s four by four, and accumulates those sums in four lanes.
//
//go:noescape
func sum64(data unsafe.Pointer, n int) float64

// pairwise64 keeps each of sum64's accumulators to 16 terms.
func pairwise64(data unsafe.Pointer, n int) float64 {
	if n <= 256 {
		return sum64(data, n)
	}
	half := n / 2 &^ 15
	return pairwise64(data, half) + pairwise64(unsafe.Add(data, 8*half), n-half)
}
