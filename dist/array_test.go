package dist_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/dist"
)

func errOf[T any](_ T, err error) error { return err }

func counting(n int) []float64 {
	data := make([]float64, n)
	for i := range data {
		data[i] = float64(i)
	}
	return data
}

func TestBadShapesAreRefused(t *testing.T) {
	data := counting(6)
	for want, err := range map[string]error{
		"(2, 2) does not hold 6 elements": errOf(dist.FromSlice(data, 2, 2)),
		"negative extent":                 errOf(dist.FromSlice(data, -2, -3)),
		"rank 9 is over the limit of 8":   errOf(dist.Zeros[float32](1, 1, 1, 1, 1, 1, 1, 1, 1)),
		"overflows":                       errOf(dist.Zeros[float32](math.MaxInt/2, 0, 4)),
		"does not fit in 6 elements":      errOf(dist.Strided(data, []int{2, 3}, []int{math.MaxInt, 1})),
		"not negative":                    errOf(dist.Strided(data, []int{2}, []int{-1})),
		"needs 2 strides":                 errOf(dist.Strided(data, []int{2, 3}, []int{1})),
		"not contiguous":                  errOf(must(dist.Strided(data, []int{3, 2}, []int{1, 3})).Reshape(6)),
		"two axes":                        errOf(dist.ToDense(dist.Vector(data))),
	} {
		assert.ErrorIs(t, err, dist.ErrShape, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestSliceSharesMemoryOnlyWhenContiguous(t *testing.T) {
	data := counting(6)
	assert.Same(t, &data[0], &must(must(dist.FromSlice(data, 2, 3)).Slice())[0])
	transposed := must(dist.Strided(data, []int{3, 2}, []int{1, 3}))
	assert.Equal(t, []float64{0, 3, 1, 4, 2, 5}, must(transposed.Slice()))
}

func TestResultLargerThanTheMachineIsAnError(t *testing.T) {
	const n = 1 << 23
	d := dist.ContinuousBernoulli[float64]{Logits: must(dist.Strided([]float64{0}, []int{n, 1}, []int{0, 0}))}
	_, err := d.LogProb(nil, must(dist.Strided([]float64{0}, []int{n}, []int{0})))
	assert.ErrorIs(t, err, device.ErrOutOfMemory)
}

func TestDenseGoesInAndOutWithoutACopy(t *testing.T) {
	whole := mat.NewDense(3, 4, counting(12))
	window := whole.Slice(1, 3, 1, 3).(*mat.Dense)
	array := must(dist.FromDense(window))
	assert.Equal(t, []float64{5, 6, 9, 10}, must(array.Slice()))

	_, err := dist.ContinuousBernoulli[float64]{Logits: dist.Scalar(0.0)}.CDF(array, array)
	require.NoError(t, err)
	assert.Equal(t, []float64{0, 1, 2, 3, 4, 1, 1, 7, 8, 1, 1, 11}, whole.RawMatrix().Data)

	must(dist.ToDense(array)).Set(1, 0, -1)
	assert.Equal(t, -1.0, whole.At(2, 1))

	transposed := must(dist.Strided(counting(4), []int{2, 2}, []int{1, 2}))
	assert.Equal(t, 2.0, must(dist.ToDense(transposed)).At(0, 1))
}

func TestCopyToGoesBetweenAnyTwoPlaces(t *testing.T) {
	one, other := must(device.Open("cpu")), must(device.Open("cpu"))
	places := []func() *dist.Array[float64]{
		func() *dist.Array[float64] { return must(dist.Zeros[float64](2, 3)) },
		func() *dist.Array[float64] { return must(dist.Strided(make([]float64, 9), []int{2, 3}, []int{1, 3})) },
		func() *dist.Array[float64] { return must(dist.Empty[float64](one, 2, 3)) },
		func() *dist.Array[float64] { return must(dist.Empty[float64](other, 2, 3)) },
	}
	want := []float64{1, 2, 3, 4, 5, 6}
	for _, from := range places {
		for _, to := range places {
			src, dst := from(), to()
			require.NoError(t, must(dist.FromSlice(want, 2, 3)).CopyTo(src))
			require.NoError(t, src.CopyTo(dst))
			assert.Equal(t, want, must(dst.Slice()))
			assert.ErrorIs(t, src.CopyTo(dist.Vector(want)), dist.ErrShape)
		}
	}
	square := []float64{1, 2, 3, 4}
	require.NoError(t, must(dist.Strided(square, []int{2, 2}, []int{1, 2})).CopyTo(must(dist.FromSlice(square, 2, 2))))
	assert.Equal(t, []float64{1, 3, 2, 4}, square)
}

func TestOnlyAGPUHasPointers(t *testing.T) {
	cpu := must(device.Open("cpu"))
	assert.ErrorIs(t, errOf(dist.Wrap[float32](cpu, 4096, 1)), device.ErrNotGPU)
	assert.ErrorIs(t, errOf(dist.Scalar(1.0).Pointer()), device.ErrNotGPU)
	assert.ErrorIs(t, errOf(must(dist.Empty[float32](cpu, 1)).Pointer()), device.ErrNotGPU)
}
