package packed

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/dist"
	"github.com/distkern/distkern/kernels"
)

func TestFortranOrderIsReadInAnyStretchesAcrossBands(t *testing.T) {
	defer func(size, rows int) { bandBytes, bandRows = size, rows }(bandBytes, bandRows)
	bandBytes, bandRows = 1, 3
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][]int{{10, 7}, {2, 20000}, {7, 3, 1, 5}, {3, 2}, {11, 12000}} {
		stored, strides := make([]float64, kernels.Product(shape)), make([]int, len(shape))
		for i := range stored {
			stored[i] = float64(i)
		}
		for axis := range shape {
			strides[axis] = kernels.Product(shape[:axis])
		}
		array, err := dist.Strided(stored, shape, strides)
		require.NoError(t, err)
		want, err := array.Slice()
		require.NoError(t, err)

		reader := NewSeeker(Layout{Code: "f8", Fortran: true, Shape: shape}, bytes.NewReader(kernels.Bytes(stored)))
		for range 10 {
			from := rng.IntN(len(want))
			got := make([]float64, rng.IntN(len(want)-from)+1)
			require.NoError(t, reader.MoveTo(from))
			_, err := reader.Read(kernels.Float64, kernels.Bytes(got))
			require.NoError(t, err)
			require.Equal(t, want[from:][:len(got)], got, "%v from %d", shape, from)
		}
	}
}
