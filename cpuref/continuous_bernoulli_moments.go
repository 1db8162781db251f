package cpuref

import "math"

// Below this rate the closed forms of the moments cancel. Put over a common
// denominator, each is a ratio of two series whose terms are all positive.
const seriesBelow = 5

// series returns the sum over n of t^(stride n) / (stride n + first)!, times first!.
func series(t float64, first, stride int) float64 {
	const terms = 40 // 5^40 / 40! is 1e-20
	total := 1.0
	for n := terms; n > 0; n -= stride {
		for k := range stride {
			total *= t / float64(first+n-k)
		}
		total++
	}
	return total
}

// meanDistance returns the mean distance from the mode, 1/rate - 1/expm1(rate).
func (d continuousBernoulli) meanDistance() float64 {
	if d.rate < seriesBelow {
		return series(d.rate, 2, 1) / series(d.rate, 1, 1) / 2
	}
	return 1/d.rate - d.drop/(1-d.drop)
}

func (d continuousBernoulli) mean() float64 {
	if d.logit > 0 {
		return 1 - d.meanDistance()
	}
	return d.meanDistance()
}

func (d continuousBernoulli) variance() float64 { return d.varianceTimes(1, 1) }

// varianceTimes returns a b (1/rate^2 - 1/(2 cosh(rate) - 2)), where the variance alone may underflow.
func (d continuousBernoulli) varianceTimes(a, b float64) float64 {
	if d.rate < seriesBelow {
		return a * b * series(d.rate, 4, 2) / series(d.rate, 2, 2) / 12
	}
	return a/d.rate*b/d.rate - a*d.drop*b/((1-d.drop)*(1-d.drop))
}

func (d continuousBernoulli) entropy() float64 {
	return d.rate*d.meanDistance() - math.Log(d.peak())
}

// logitForMean inverts mean by bisection.
func logitForMean(mean float64) float64 {
	distance := min(mean, 1-mean) // exact
	// meanDistance lies above its tangent at 0, and below 1/rate.
	low, high := 12*(0.5-distance), 1/distance
	switch {
	case distance == 0.5:
		return 0
	case high > 50: // 1/expm1(rate) no longer counts
		return math.Copysign(high, mean-0.5)
	}
	for range 64 {
		if middle := math.Sqrt(low * high); fromLogit(middle).meanDistance() > distance {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Copysign((low+high)/2, mean-0.5)
}
