package cpuref

import "math"

// towardsSuccess turns a derivative in the rarer outcome's parameter into one in that of success.
func (d binomial) towardsSuccess(slope float64) float64 {
	if d.mirrored {
		return -slope
	}
	return slope
}

func (d binomial) gradLogMass(k int64) float64 {
	if k < 0 || k > d.n {
		return 0
	}
	switch k = d.mirror(k); {
	case k == 0 && d.byProb:
		return d.towardsSuccess(-float64(d.n) / d.q)
	case k == 0:
		return d.towardsSuccess(-d.rareMean())
	case d.byProb:
		return d.towardsSuccess(d.excess(k) / (d.p * d.q))
	}
	return d.towardsSuccess(d.excess(k))
}

func (d binomial) gradCDF(k int64) float64 {
	if k < 0 || k >= d.n {
		return 0
	}
	if d.mirrored {
		k = d.n - k - 1
	}
	flow := d.mass(k).times(widen(float64(d.n - k)))
	if d.byProb {
		return -flow.over(widen(d.q)).float()
	}
	return -flow.times(d.rare).float()
}

func (d binomial) gradMean() float64 {
	if d.byProb {
		return float64(d.n)
	}
	return d.variance()
}

// gradEntropy uses that the derivative in p is n times the mean of log(P[k] / P[k+1]),
// which is log((k + 1) q / ((n - k) p)), over the counts k of one trial fewer.
func (d binomial) gradEntropy() float64 {
	switch {
	case d.gradMean() == 0:
		return 0
	case d.certain():
		return d.towardsSuccess(math.Inf(1))
	}
	n, fewer := float64(d.n), d
	fewer.n--
	if d.variance() < 1 {
		return d.towardsSuccess(d.gradMean() * fewer.expectation(func(k int64, _ float64) float64 {
			return widen(float64(k+1) * d.q / float64(d.n-k)).over(d.rare).log()
		}))
	}
	// The logarithm's linear part all but cancels, so its mean is taken on paper.
	curved := fewer.expectation(func(k int64, _ float64) float64 {
		return logExcess(d.excess(k+1)/(n*d.p)) - logExcess(-d.excess(k)/(n*d.q))
	})
	return d.towardsSuccess(d.gradMean() * ((d.q-d.p)/d.variance() + curved))
}

// logExcess returns log(1 + x) - x.
func logExcess(x float64) float64 {
	if v := x / (2 + x); math.Abs(v) < 0.5 {
		return v * (2*atanhExcess(v) - x)
	}
	return math.Log1p(x) - x
}
