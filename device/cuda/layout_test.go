package cuda_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/device/cuda/internal/simdriver"
	"github.com/distkern/distkern/dist"
)

// A layout makes operands for a random shape: broadcast, with gaps, in any order of
// axes, and on the host or the device. Its choices depend only on its seed.
type layout struct {
	job
	rng   *rand.Rand
	shape []int
}

type array = *dist.Array[float64]

// One past a power of two leaves a chunk with a single step along that axis.
var awkwardExtents = []int{1, 2, 3, 5, 17, 33, 64, 129, 257, 1025, 2049}

func newLayout(seed int, j job) *layout {
	l := &layout{job: j, rng: rand.New(rand.NewPCG(uint64(seed), 0))}
	for n := 0; n < 300 || n > 7000; {
		l.shape, n = make([]int, 1+l.rng.IntN(3)), 1
		for axis := range l.shape {
			l.shape[axis] = awkwardExtents[l.rng.IntN(len(awkwardExtents))]
			n *= l.shape[axis]
		}
	}
	return l
}

// operand broadcasts to the layout's shape, and then has the axes of row.
func (l *layout) operand(row ...int) array {
	shape := slices.Clone(l.shape)
	for axis := range shape {
		if l.rng.IntN(3) == 0 {
			shape[axis] = 1
		}
	}
	return l.scatter(append(shape, row...))
}

func (l *layout) scatter(shape []int) array {
	strides, span := make([]int, len(shape)), 1+l.rng.IntN(2)
	for _, axis := range l.rng.Perm(len(shape)) {
		strides[axis], span = span, span*shape[axis]+l.rng.IntN(2)
	}
	data := fresh[float64](&l.job, []int{span})
	for range 2 {
		if at := l.rng.IntN(span); l.spoiled {
			data[at] = math.Inf(1)
		}
	}
	a := try(dist.Strided(data, shape, strides))
	if l.rng.IntN(4) == 0 || l.resident {
		a = try(a.To(l.dev))
	}
	return own(&l.job, a)
}

func (l *layout) whole(row ...int) array { return l.scatter(append(slices.Clone(l.shape), row...)) }

func (l *layout) bernoulli() dist.ContinuousBernoulli[float64] {
	return dist.ContinuousBernoulli[float64]{Logits: l.operand(), Options: l.options()}
}

func (l *layout) bezier() dist.BezierCDF[float64] {
	return dist.BezierCDF[float64]{Logits: l.operand(3), Bounds: &dist.Bounds{Up: 1}, Options: l.options()}
}

func (l *layout) binomial() dist.Binomial[float64] {
	return dist.Binomial[float64]{TotalCount: dist.Scalar[int64](9), Probs: l.operand(), Options: l.options()}
}

func (l *layout) axes() int { return 1 + l.rng.IntN(len(l.shape)) }

var layoutCalls = map[string]func(l *layout) (array, error){
	"elementwise":    func(l *layout) (array, error) { return l.bernoulli().ICDF(l.whole(), l.whole()) },
	"sum":            func(l *layout) (array, error) { return l.bernoulli().SumLogProb(nil, l.whole(), l.axes()) },
	"draws":          func(l *layout) (array, error) { return l.bernoulli().Sample(nil, farGenerator(), 3) },
	"gradient":       func(l *layout) (array, error) { return l.bernoulli().GradLogProb(nil, l.whole(), l.operand()) },
	"value gradient": func(l *layout) (array, error) { return l.bernoulli().GradLogProbValue(nil, l.operand(), nil) },
	"rowwise":        func(l *layout) (array, error) { return l.bezier().CDF(l.whole(), l.whole()) },
	"rowwise sum":    func(l *layout) (array, error) { return l.bezier().SumLogProb(nil, l.whole(), l.axes()) },
	"rowwise draws":  func(l *layout) (array, error) { return l.bezier().Sample(nil, farGenerator(), 2) },
	"basis":          func(l *layout) (array, error) { return dist.Bernstein(l.whole(3), l.whole(), 2, l.options()) },
	"logsumexp":      func(l *layout) (array, error) { return dist.LogSumExp(nil, l.whole(), l.options()) },
	"softmax":        func(l *layout) (array, error) { return dist.GradLogSumExp(l.whole(), l.whole(), nil, l.options()) },
	"rowwise scored": func(l *layout) (array, error) {
		scores, grad, err := l.bezier().LogProbAndGrad(l.whole(), nil, l.whole(), l.operand())
		if err == nil {
			keep(&l.job, scores)
		}
		return grad, err
	},
	"counted draws": func(l *layout) (array, error) {
		d := l.binomial()
		draws := try(d.Sample(nil, farGenerator(), 2))
		keep(&l.job, draws)
		return d.SumLogProb(nil, draws, 1)
	},
}

// withTinyChunks opens a GPU while it is nearly full, and then makes room for arrays.
func withTinyChunks(t *testing.T, body func(*device.Device)) {
	t.Helper()
	const memory, left = 4 << 20, 52 << 10
	onMachine(t, simdriver.Config{Memory: memory}, func(m machine) {
		other := newNeighbour(m, 0)
		defer other.leave()
		taken := try(other.Alloc(memory - left))
		dev := openGPU(m, 0)
		defer func() { assert.NoError(t, dev.Close()) }()
		check(other.Free(taken))
		body(dev)
	})
}

func TestServiceChunksAnyLayoutWithTheSameBits(t *testing.T) {
	if testing.Short() {
		t.Skip("the simulator is too slow for a short run")
	}
	roomy := openGPU(simdriver.New(simdriver.Config{}), 0)
	defer func() { assert.NoError(t, roomy.Close()) }()
	for name, call := range layoutCalls {
		run := func(seed int, j job) (*layout, error) {
			l := newLayout(seed, j)
			return l, l.do(operation{run: func(j *job, _ int) { keep(j, try(call(l))) }}, 0)
		}
		withTinyChunks(t, func(dev *device.Device) {
			for seed := range 12 {
				spoiled := seed%4 == 3
				// The order of a sum over several axes follows the strides, which a copy to the device loses.
				want, wantErr := run(seed, job{dev: roomy, resident: name != "sum", spoiled: spoiled})
				got, err := run(seed, job{dev: dev, spoiled: spoiled})
				where := fmt.Sprintf("%s, seed %d, shape %v", name, seed, got.shape)
				if _, invalid := errors.AsType[*dist.InvalidError](wantErr); invalid {
					assert.EqualError(t, err, wantErr.Error(), where)
					continue
				}
				require.NoError(t, errors.Join(wantErr, err), where)
				assert.NoError(t, got.differs(want.results), where)
			}
		})
	}
}
