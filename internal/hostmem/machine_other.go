//go:build !linux

package hostmem

import "math"

// machineBytes returns a bound under the size at which make panics.
func machineBytes() uint64 { return min(1<<46, math.MaxInt) }
