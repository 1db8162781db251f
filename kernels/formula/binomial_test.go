package formula

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func binomial(t *testing.T, n int64, p float64) Binomial {
	b, valid := ReadBinomialProb(p, n)
	require.True(t, valid)
	return b
}

// exactLogFactorial is Stirling's series, less ln(2 pi)/2, which a small n is first raised for.
func exactLogFactorial(n float64) *big.Float {
	raised := wide(1)
	for ; n < 2000; n++ {
		raised.Mul(raised, wide(n+1))
	}
	sum := wide(0).Mul(wide(0).Add(wide(n), wide(0.5)), wideLogOf(wide(n)))
	sum.Add(sum.Sub(sum, wide(n)), wide(1/(12*n)-1/(360*n*n*n)+1/(1260*n*n*n*n*n)))
	return sum.Sub(sum, wideLogOf(raised))
}

// wideLogOf is exactLog, to twice its precision and for any size of x.
func wideLogOf(x *big.Float) *big.Float {
	refined := func(x *big.Float) *big.Float {
		guess := exactLog(x)
		step := wide(0).Mul(x, wide(0).Add(exactExpm1(wide(0).Neg(guess)), wide(1)))
		return step.Add(step.Sub(step, wide(1)), guess)
	}
	mantissa := wide(0)
	twos := x.MantExp(mantissa)
	return wide(0).Add(refined(mantissa), wide(0).Mul(wide(float64(twos)), refined(wide(2))))
}

func exactLogMassRatio(n, p, mode, offset float64) float64 {
	ratio := wide(0).Mul(wide(offset), wideLogOf(wide(0).Quo(wide(p), wide(0).Sub(wide(1), wide(p)))))
	ratio.Add(ratio, exactLogFactorial(mode)).Add(ratio, exactLogFactorial(n-mode))
	ratio.Sub(ratio, exactLogFactorial(mode+offset)).Sub(ratio, exactLogFactorial(n-mode-offset))
	rounded, _ := ratio.Float64()
	return rounded
}

// A wrong term in this bound would be far too small for a histogram to show.
func TestAcceptanceBoundIsExact(t *testing.T) {
	assert.InEpsilon(t, -2.1303360108665087, logMassRatio(binomial(t, 1000, 0.3), 300, 30), 1e-14)
	for _, n := range []float64{20, 21, 100, 1000, 1e6, 1e9, 1e12, 1e15, 1 << 53} {
		for _, p := range []float64{0.5, 0.3, 1e-3, 10.5 / n} {
			if n*p < inversionMean || p > 0.5 {
				continue
			}
			b := binomial(t, int64(n), p)
			mode, sigma := propose(b, Draw{}).mode, math.Sqrt(n*p*(1-p))
			for _, z := range []float64{-9, -4, -1, -0.3, 0, 0.3, 1, 4, 9} {
				offset := max(-mode, min(n-mode, math.Round(z*sigma)))
				want := exactLogMassRatio(n, p, mode, offset)
				assert.InDelta(t, want, logMassRatio(b, mode, offset), 2e-14*(1+math.Abs(want)), "n %v, p %v, offset %v", n, p, offset)
				assert.LessOrEqual(t, want, 1e-15, "the mode is the mode")
			}
		}
	}
}

// The draws are exact only if the hat is over every mass, and the squeeze under it.
func TestHatCoversAndSqueezeIsCovered(t *testing.T) {
	for _, n := range []int64{20, 21, 25, 37, 64, 150, 1000, 1e6, 1e12, 1 << 53} {
		for _, p := range []float64{0.5, 0.41, 0.3, 0.1, 0.01, 10.001 / float64(n), 10.99 / float64(n)} {
			if float64(n)*p < inversionMean || p > 0.5 {
				continue
			}
			b := binomial(t, n, p)
			for position := range uint64(20000) {
				d := Draw{Seed: 1, Offset: position}
				if trial := propose(b, d); trial.possible {
					_, v := trialUniforms(d)
					bound := logMassRatio(b, trial.mode, trial.offset)
					require.GreaterOrEqual(t, math.Log(trial.height/v), bound, "the hat, at n %v, p %v", n, p)
					centre, slack := logMassRatioBounds(b, trial.offset)
					require.True(t, math.Abs(bound-centre) < slack, "the Normal's bounds, at n %v, p %v", n, p)
					require.False(t, trial.surely && math.Log(trial.height) > bound, "the squeeze, at n %v, p %v", n, p)
				}
			}
		}
	}
}

func TestExtremeUniformsStayInTheSupport(t *testing.T) {
	least, greatest := Uniform64(0), Uniform64(math.MaxUint64)
	for n, p := range map[int64]float64{1: 0.5, 19: 0.5, 1000: 0.00999, 16000000: 3.1444753148558566e-10, 1 << 53: 1e-15} {
		b := binomial(t, n, p)
		assert.Zero(t, invert(b, least))
		assert.InDelta(t, BinomialMean(b), invert(b, greatest), min(float64(n), 50))
	}
	rare := binomial(t, 16000000, 3.1444753148558566e-10)
	assert.Zero(t, invert(rare, 0.99498147458484891*(1-1e-15)))
	assert.Equal(t, 1.0, invert(rare, 0.99498147458484891*(1+1e-15)))

	for _, n := range []int64{20, 1 << 53} {
		for _, u := range []float64{least, greatest} {
			for _, v := range []float64{least, greatest} {
				assert.False(t, proposeAt(binomial(t, n, 0.5), u, v).possible)
			}
		}
	}
	assert.EqualValues(t, 300, BinomialTrial(binomial(t, 1000, 0.3), Draw{Attempt: maxAttempts}))
}
