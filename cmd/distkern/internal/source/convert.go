package source

import (
	"fmt"
	"math"

	"github.com/distkern/distkern/kernels"
)

// A Number is a type that a file may store.
type Number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Convert writes numbers to dst as dtype. A float may round, but not overflow, and a
// count must be exact. It returns how many it wrote, and why it could not go on, in
// words such as "is 1.5, which is not a whole number".
func Convert[N Number](dtype kernels.DType, dst []byte, numbers []N) (int, error) {
	switch dtype {
	case kernels.Float32:
		return convert(kernels.Elements[float32](dst), numbers)
	case kernels.Float64:
		return convert(kernels.Elements[float64](dst), numbers)
	}
	return convert(kernels.Elements[int64](dst), numbers)
}

func convert[T kernels.Element, N Number](dst []T, numbers []N) (int, error) {
	dst = dst[:len(numbers)]
	for i, number := range numbers {
		dst[i] = T(number)
		var overflows bool
		switch wide := float64(number); {
		case !integral[T]():
			overflows = dst[i]*0 != 0 && wide*0 == 0
		case integral[N]():
			overflows = number > 0 && dst[i] < 0
		case wide != math.Trunc(wide):
			return i, fmt.Errorf("is %v, which is not a whole number", number)
		default:
			overflows = wide < -0x1p63 || wide >= 0x1p63
		}
		if overflows {
			return i, fmt.Errorf("is %v, which overflows %T", number, T(0))
		}
	}
	return len(numbers), nil
}

func integral[N Number]() bool { return N(1)/2 == 0 }

// FromFloat16 widens an IEEE half-precision number.
func FromFloat16(half uint16) float32 {
	sign, magnitude := uint32(half>>15)<<31, uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | magnitude) // Inf or NaN
	}
	// Multiplying mends the exponent's bias, and so handles subnormals too.
	return math.Float32frombits(sign|magnitude) * 0x1p112
}
