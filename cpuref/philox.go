package cpuref

import (
	"math/bits"

	"github.com/distkern/distkern/kernels"
)

// philox is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
func philox(counter [4]uint32, key [2]uint32) [4]uint32 {
	for range 10 {
		high0, low0 := bits.Mul32(0xD2511F53, counter[0])
		high2, low2 := bits.Mul32(0xCD9E8D57, counter[2])
		counter = [4]uint32{high2 ^ counter[1] ^ key[0], low2, high0 ^ counter[3] ^ key[1], low0}
		key[0] += 0x9E3779B9
		key[1] += 0xBB67AE85
	}
	return counter
}

// The last word of the counter, which keeps the streams of one seed apart.
const (
	float32Stream = 0
	float64Stream = 1
	attemptStream = 2
)

func block(seed, index uint64, attempt, stream uint32) [4]uint32 {
	return philox([4]uint32{uint32(index), uint32(index >> 32), attempt, stream}, [2]uint32{uint32(seed), uint32(seed >> 32)})
}

// uniform returns the draw at a position in the stream of a seed: the middle of
// one of 2^23 or 2^52 equal parts of (0, 1), which the type holds exactly.
func uniform(dtype kernels.DType, seed, position uint64) float64 {
	if dtype == kernels.Float32 {
		word := block(seed, position/4, 0, float32Stream)[position%4]
		return (float64(word>>9) + 0.5) / (1 << 23)
	}
	words, low := block(seed, position/2, 0, float64Stream), 2*(position%2)
	return uniform52(words[low], words[low+1])
}

// attemptUniforms returns the pair that a rejection sampler uses for an attempt at a position.
func attemptUniforms(seed, position uint64, attempt uint32) (u, v float64) {
	words := block(seed, position, attempt, attemptStream)
	return uniform52(words[0], words[1]), uniform52(words[2], words[3])
}

func uniform52(low, high uint32) float64 {
	return (float64((uint64(low)|uint64(high)<<32)>>12) + 0.5) / (1 << 52)
}
