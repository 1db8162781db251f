package cpuref

import "math"

// tangentRemainder returns the divergence to a logit from one that is a short gap below it. That is how far the
// log normalizer lies above its tangent, an integral of its curvature: the variance, times the square of the gap.
func tangentRemainder(to, gap float64, curvature func(logit float64) float64) float64 {
	var integral sum
	for i, node := range panelRule.nodes {
		integral.add(panelRule.weights[i] * node * curvature(to-node*gap))
	}
	return integral.value()
}

// divergence returns KL(d || other). The closed form cancels where the two are alike.
func (d continuousBernoulli) divergence(other continuousBernoulli) float64 {
	gap, sameMode := other.logit-d.logit, (d.logit > 0) == (other.logit > 0)
	if least, most := min(d.rate, other.rate), max(d.rate, other.rate); sameMode && least > 1 && most < 40 {
		gap = math.Copysign(1, d.logit) * math.Log(d.drop/other.drop) // probabilities give these with more digits
	}
	switch {
	case math.Abs(gap) < 8 || sameMode && math.Abs(gap) < min(d.rate, other.rate):
		return tangentRemainder(other.logit, gap, func(logit float64) float64 { return fromLogit(logit).varianceTimes(gap, gap) })
	case sameMode:
		return math.Log(d.peak()/other.peak()) + (other.rate-d.rate)*d.meanDistance()
	}
	return math.Log(d.peak()/other.peak()) + other.rate*(1-d.meanDistance()) - d.rate*d.meanDistance()
}

// divergence returns KL(d || other), for equal total counts, as a part for each outcome. Neither is negative.
func (d binomial) divergence(other binomial) float64 {
	switch {
	case d.n == 0:
		return 0
	case other.rare == zero && (d.rare != zero || d.mirrored != other.mirrored):
		return math.Inf(1)
	case max(math.Abs(d.logit), math.Abs(other.logit)) < 1: // the logits have more digits than the probabilities
		gap := other.logit - d.logit
		return tangentRemainder(other.logit, gap, func(logit float64) float64 { return binomialByLogit(d.n, logit).variance() * gap * gap })
	}
	var trial wide
	if common, otherCommon := widen(d.q), widen(other.q); d.mirrored == other.mirrored {
		trial = outcomeDivergence(d.rare, other.rare).plus(common.times(widen(expExcess(other.logQ - d.logQ))))
	} else {
		trial = outcomeDivergence(d.rare, otherCommon).plus(outcomeDivergence(common, other.rare))
	}
	return trial.times(widen(float64(d.n))).float()
}

// outcomeDivergence returns p log(p / other) - p + other, where other is 0 only if p is.
func outcomeDivergence(p, other wide) wide {
	if p == zero {
		return other
	}
	logRatio := min(other.over(p).log(), 700) // past which p no longer counts
	if logRatio > 1 {
		return other.times(widen(1 - (1+logRatio)*math.Exp(-logRatio)))
	}
	return p.times(widen(expExcess(logRatio)))
}
