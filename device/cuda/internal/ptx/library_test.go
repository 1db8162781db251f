package ptx

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// samples is no multiple of a warp, and more than a grid's worth.
const samples = 1999

// elementwise runs one of the kernels in library.cu.
func elementwise[T any](t *testing.T, name string, xs, ys []T) []T {
	r := newRig(t, testdata(t, "library.ptx"), name)
	out := r.Alloc(binary.Size(xs))
	r.run(linear(3, 100, out, upload(r, xs...), upload(r, ys...), uint64(len(xs))))
	return download[T](r, out, len(xs))
}

type libraryFunction struct {
	name      string
	want      func(x, y float64) float64
	low, high float64
	ulps      float64
}

func ofSum(f func(float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 { return f(x + y) }
}

func lgamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func checkLibrary[T float32 | float64](t *testing.T, epsilon float64, functions []libraryFunction) {
	for _, f := range functions {
		t.Run(f.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			xs := tabulate(samples, func(int) T { return T(f.low + (f.high-f.low)*random.Float64()) })
			ys := make([]T, samples)
			copy(xs, []T{T(math.NaN()), T(math.Inf(1)), 0, 1})
			if f.name[:3] == "pow" {
				ys = tabulate(samples, func(int) T { return T(random.Float64()*4 - 2) })
			}
			for i, got := range elementwise(t, f.name, xs, ys) {
				want := f.want(float64(xs[i]), float64(ys[i]))
				_, exponent := math.Frexp(want)
				if isFinite(want) && want != 0 {
					require.InDelta(t, want, float64(got), math.Ldexp(f.ulps*epsilon, exponent-1), "at %v, %v", xs[i], ys[i])
				} else {
					require.True(t, want == float64(got) || math.IsNaN(want) && math.IsNaN(float64(got)), "%v at %v", got, xs[i])
				}
			}
		})
	}
}

func TestCUDALibraryInSinglePrecision(t *testing.T) {
	checkLibrary[float32](t, 0x1p-23, []libraryFunction{
		{"exp_f32", ofSum(math.Exp), -80, 80, 3}, // ex2.approx's 2, and the argument's rounding
		{"expm1_f32", ofSum(math.Expm1), -5, 5, 2},
		{"log_f32", ofSum(math.Log), -1, 100, 1},
		{"lgamma_f32", ofSum(lgamma), 0, 50, 6},
		{"sin_f32", ofSum(math.Sin), -3e5, 3e5, 2}, // far enough to reduce through a table in local memory
		{"pow_f32", math.Pow, 0, 50, 4},
	})
}

// Here the bounds cover Go's error as well as CUDA's.
func TestCUDALibraryInDoublePrecision(t *testing.T) {
	checkLibrary[float64](t, 0x1p-52, []libraryFunction{
		{"exp_f64", ofSum(math.Exp), -700, 700, 2},
		{"log1p_f64", ofSum(math.Log1p), -1.5, 10, 2},
		{"lgamma_f64", ofSum(lgamma), 0, 50, 5},
		{"sin_f64", ofSum(math.Sin), -3, 3, 3},
		{"pow_f64", math.Pow, 0, 50, 5},
	})
}

// Arguments this large take a call, a table and multi-word arithmetic with carries.
func TestCUDASineOfHugeArguments(t *testing.T) {
	xs := tabulate(200, func(i int) float64 { return math.Ldexp(1.2345, 32+4*i) })
	for i, got := range elementwise(t, "sin_f64", xs, make([]float64, len(xs))) {
		require.InDelta(t, math.Sin(xs[i]), got, 0x1p-50, "at %v", xs[i])
	}
}

func checkDivision[T integer](t *testing.T, name string, want func(x, y T) T) {
	random := rand.New(rand.NewPCG(3, 4))
	anySize := func(int) T { return T(int64(random.Uint64())>>random.IntN(64)) | 1 }
	xs, ys := tabulate(samples, anySize), tabulate(samples, anySize)
	require.Equal(t, tabulate(samples, func(i int) T { return want(xs[i], ys[i]) }), elementwise(t, name, xs, ys), name)
}

func TestIntegerDivision(t *testing.T) {
	checkDivision(t, "div_s64", func(x, y int64) int64 { return x / y })
	checkDivision(t, "rem_u64", func(x, y uint64) uint64 { return x % y })
	checkDivision(t, "div_constant_s64", func(x, y int64) int64 { return x/7 + y%1000003 })
	checkDivision(t, "div_constant_s16", func(x, y int16) int16 { return x/7 + y%11 })
}

func BenchmarkRun(b *testing.B) {
	for _, c := range []struct {
		name, kernel string
		n            int
	}{
		{"log", "log_f32", 1 << 16},
		{"lgamma", "lgamma_f32", 1 << 16},
		{"small", "log_f32", 5},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b, testdata(b, "library.ptx"), c.kernel)
			xs := upload(r, tabulate(c.n, func(i int) float32 { return float32(i%97+1) / 9 })...)
			launch := linear(min(4, 1+c.n/256), 256, r.Alloc(4*c.n), xs, xs, uint64(c.n))
			var total Counts
			for b.Loop() {
				total.Add(r.run(launch))
			}
			b.ReportMetric(float64(total.ThreadInstructions)/1e6/b.Elapsed().Seconds(), "Minstructions/s")
		})
	}
}

func BenchmarkParseAndDecode(b *testing.B) {
	text := testdata(b, "library.ptx")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		module, err := Parse(text)
		require.NoError(b, err)
		for _, name := range module.Kernels() {
			_, err := module.Kernel(name)
			require.NoError(b, err)
		}
	}
}
