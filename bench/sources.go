package bench

import (
	"math"
	"math/rand/v2"

	"github.com/distkern/distkern/dist"
	"github.com/distkern/distkern/kernels"
)

// A source draws the elements of an input.
type source func(*rand.Rand) float64

func (s source) or(ordinary source) source {
	if s == nil {
		return ordinary
	}
	return s
}

func uniform(rng *rand.Rand) float64 { return rng.Float64() }

func always(value float64) source { return func(*rand.Rand) float64 { return value } }

func normal(deviation float64) source {
	return func(rng *rand.Rand) float64 { return deviation * rng.NormFloat64() }
}

func between(low, up float64) source {
	return func(rng *rand.Rand) float64 { return low + (up-low)*rng.Float64() }
}

func decades(low, up float64) source {
	exponent := between(low, up)
	return func(rng *rand.Rand) float64 { return math.Pow(10, exponent(rng)) }
}

func eitherSign(size source) source {
	return func(rng *rand.Rand) float64 { return math.Copysign(size(rng), rng.Float64()-0.5) }
}

// oneInFour keeps most logits ordinary, since a softmax sees only their differences.
func oneInFour(rare source) source {
	return func(rng *rand.Rand) float64 {
		if rng.IntN(4) == 0 {
			return rare(rng)
		}
		return rng.NormFloat64()
	}
}

// An extreme replaces the source of the logits, or that of the values. For the Binomial a value is
// a level, or k's share of the total count.
type extreme struct {
	name         string
	logit, value source
	appliesTo    func(*family) bool // nil for all
}

func extremes(dtype kernels.DType) []extreme {
	leastNormal := map[kernels.DType]float64{kernels.Float32: 0x1p-126, kernels.Float64: 0x1p-1022}[dtype]
	subnormal, underflow := between(leastNormal/1000, leastNormal), math.Log(leastNormal)
	gap := decades(-7, -3)
	return []extreme{
		{name: "wide logits", logit: normal(30)},
		{name: "huge logits", logit: eitherSign(decades(2, 30))},
		{name: "tiny logits", logit: eitherSign(decades(-30, -3))},
		{name: "subnormal logits", logit: eitherSign(subnormal)},
		{name: "logits of subnormals", logit: oneInFour(between(underflow-15, underflow))},
		{name: "logits of -Inf", logit: oneInFour(always(math.Inf(-1))), appliesTo: func(f *family) bool { return f != continuousBernoulli }},
		{name: "values near 0", value: decades(-30, -3)},
		{name: "values near 1", value: func(rng *rand.Rand) float64 { return 1 - gap(rng) }},
		{name: "subnormal values", value: subnormal},
		{name: "far tails", value: uniform, appliesTo: func(f *family) bool { return f == binomial }},
	}
}

// extremeNamed returns one that replaces nothing, if none has the name.
func extremeNamed[T dist.Float](name string) extreme {
	for _, e := range extremes(kernels.DTypeOf[T]()) {
		if e.name == name {
			return e
		}
	}
	return extreme{}
}
