package cpuref

import "math"

// sample returns the draw at a position in the stream of a seed.
func (d binomial) sample(seed, position uint64) int64 {
	if d.rareMean() < 10 {
		u, _ := attemptUniforms(seed, position, 0)
		return d.mirror(d.invert(u))
	}
	const maxAttempts = 1000 // each fails less than a third of the time
	mode := int64((float64(d.n) + 1) * d.p)
	for attempt := range uint32(maxAttempts) {
		u, v := attemptUniforms(seed, position, attempt)
		if k, accepted := d.propose(mode, u-0.5, v); accepted {
			return d.mirror(k)
		}
	}
	return d.mirror(mode)
}

// invert returns the least count of the rarer outcome whose cdf is at least u. If
// rounding keeps the total below u, it stops where the terms no longer matter.
func (d binomial) invert(u float64) (k int64) {
	mass := math.Exp(d.logMass(0))
	for cdf := mass; cdf < u && k < d.n && mass > negligible; k++ {
		mass *= float64(d.n-k) / float64(k+1) * (d.p / d.q)
		cdf += mass
	}
	return k
}

// propose is one attempt of BTRS (Hörmann, 1993), for |u| < 1/2 and v in (0, 1).
func (d binomial) propose(mode int64, u, v float64) (k int64, accepted bool) {
	sigma := math.Sqrt(d.variance())
	b := 1.15 + 2.53*sigma
	a := -0.0873 + 0.0248*b + 0.01*d.p
	margin := 0.5 - math.Abs(u)

	// Measured from the mode, the count keeps its fraction at any n.
	step := math.Floor((2*a/margin+b)*u - d.excess(mode) + 0.5)
	if step < float64(-mode) || step > float64(d.n-mode) {
		return 0, false
	}
	k = mode + int64(step)
	if margin >= 0.07 && v <= 0.92-4.2/b {
		return k, true
	}
	return k, math.Log(v*(2.83+5.1/b)*sigma/(a/(margin*margin)+b)) <= d.logMass(k)-d.logMass(mode)
}
