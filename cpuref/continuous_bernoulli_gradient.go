package cpuref

import "math"

func (d continuousBernoulli) gradLogDensity(x float64) float64 {
	if x < 0 || x > 1 {
		return 0
	}
	fromMode, _ := d.distances(x)
	if d.logit > 0 {
		return (d.meanDistance() - fromMode) * d.logitSlope
	}
	return (fromMode - d.meanDistance()) * d.logitSlope
}

func (d continuousBernoulli) logDensitySlope(x float64) float64 {
	if x < 0 || x > 1 {
		return 0
	}
	return d.logit
}

// transfer returns the rate at which the parameter moves mass up past a point, over the product of the
// masses on its two sides. In the logit, that is the distance between the means of those sides.
func (d continuousBernoulli) transfer(fromMode, fromEnd float64) wide {
	near, far := fromLogit(d.rate*fromMode), fromLogit(d.rate*fromEnd) // each side, stretched to a length of 1
	return widen(fromMode*(1-near.meanDistance()) + fromEnd*far.meanDistance()).times(widen(d.logitSlope))
}

// decayIntegral integrates exp(-rate y) from 0 to a distance.
func (d continuousBernoulli) decayIntegral(distance float64) wide {
	if fall := d.rate * distance; fall < 1 {
		return widen(distance).times(widen(series(-fall, 1, 1)))
	}
	return widen(-math.Expm1(-d.rate * distance)).over(widen(d.rate))
}

// decay returns the ratio of the density at x to the peak.
func (d continuousBernoulli) decay(x float64) wide {
	if ratio := d.decayed(1, x); ratio > 1e-300 {
		return widen(ratio)
	}
	fromMode, _ := d.distances(x)
	return wideExp(-d.rate * fromMode)
}

// drift returns how fast the parameter moves a draw at x.
func (d continuousBernoulli) drift(x float64) wide {
	if x <= 0 || x >= 1 {
		return zero
	}
	fromMode, fromEnd := d.distances(x)
	nearMass, farMassOverDensity := d.decayIntegral(fromMode).over(d.decayIntegral(1)), d.decayIntegral(fromEnd)
	return nearMass.times(farMassOverDensity).times(d.transfer(fromMode, fromEnd))
}

func (d continuousBernoulli) gradSample(x float64) float64 { return d.drift(x).float() }

func (d continuousBernoulli) gradCDF(x float64) float64 {
	if x <= 0 || x >= 1 {
		return 0
	}
	return -d.drift(x).times(d.decay(x)).over(d.decayIntegral(1)).float()
}

// gradICDF takes the density from the level, in which it is linear, as the quantile may round to an end.
func (d continuousBernoulli) gradICDF(q float64) float64 {
	if q <= 0 || q >= 1 {
		return 0
	}
	nearMass, farMass := d.distances(q)
	_, farEnd := d.distances(0)
	decay := widen(farMass).plus(widen(nearMass).times(d.decay(farEnd)))
	fromMode := nearMass / d.peak()
	switch step := nearMass * math.Expm1(-d.rate); {
	case step < -0.5: // 1 + step cancels
		fromMode = min(-decay.log()/d.rate, 1)
	case step < -negligible:
		fromMode = min(-math.Log1p(step)/d.rate, 1)
	}
	masses := widen(nearMass).times(widen(farMass))
	return masses.times(d.transfer(fromMode, 1-fromMode)).over(decay.times(widen(d.peak()))).float()
}
