// Package simd holds the formulas as vector assembly, which kernels/gen writes.
// It is not promised API. The build tag purego leaves the assembly out.
package simd
