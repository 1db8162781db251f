//go:build !amd64 || purego

package simd

import (
	"errors"

	"github.com/distkern/distkern/kernels/tile"
)

var errNotBuilt = errors.New("this build has no amd64 assembly")

// AVX512 returns the AVX-512 kernels, or why they cannot run here.
func AVX512() (*tile.Set, error) { return nil, errNotBuilt }

// AVX2 returns the AVX2 kernels, or why they cannot run here.
func AVX2() (*tile.Set, error) { return nil, errNotBuilt }
