package cpuref

import (
	"math"
	"slices"
)

// flanks returns, for each i, the sum of the terms before i and that of the terms from i on.
func flanks(terms []wide) (before, from []wide) {
	n := len(terms)
	before, from = make([]wide, n+1), make([]wide, n+1)
	before[0], from[n] = zero, zero
	for i := range n {
		before[i+1], from[n-1-i] = before[i].plus(terms[i]), from[n-i].plus(terms[n-1-i])
	}
	return before, from
}

// others returns the sum of all the terms but each. One that is nearly the whole could not be subtracted.
func others(terms []wide) []wide {
	before, from := flanks(terms)
	for i := range terms {
		before[i] = before[i].plus(from[i+1])
	}
	return before[:len(terms)]
}

// addShares adds scale times the gradient of the log density, which in a component's
// log weight is its share of the density less its weight.
func (d bezier) addShares(grad []float64, below, above wide, scale float64) {
	weights := d.forward.weights
	shares := basisTerms(len(weights)-1, below, above)
	for i, weight := range weights {
		shares[i] = shares[i].times(weight)
	}
	if total(shares) == zero {
		return
	}
	otherShares, otherWeights := others(normalized(shares)), others(weights)
	for i, slope := range d.weightSlopes {
		grad[i] += scale * shares[i].times(otherWeights[i]).times(slope).minus(weights[i].times(otherShares[i]).times(slope))
	}
}

func (d bezier) gradLogDensity(grad []float64, x float64) {
	if d.low <= x && x <= d.up {
		d.addShares(grad, widen(x-d.low), widen(d.up-x), 1)
	}
}

// gradEntropy integrates the entropy's integrand times the gradient of the log density.
func (d bezier) gradEntropy(grad []float64) {
	d.forward.entropyPanels(func(from, to, _ float64) {
		for i, node := range panelRule.nodes {
			angle := from + (to-from)*node
			sin, cos := math.Sincos(angle)
			d.addShares(grad, widen(sin*sin), widen(cos*cos), (to-from)*panelRule.weights[i]*d.forward.entropyTerm(angle))
		}
	})
}

// surplus returns by how much weight i exceeds weight j, or 0. It comes from
// the logits, as sigmoids that are both near 1 have rounded it away.
func (d bezier) surplus(i, j int) wide {
	if d.logits[i] <= d.logits[j] {
		return zero
	}
	return d.forward.weights[i].times(d.weightSlopes[j]).times(widen(-math.Expm1(d.logits[j] - d.logits[i])))
}

// logDensitySlope uses that a Bernstein polynomial's derivative has the differences of its control points.
func (d bezier) logDensitySlope(x float64) float64 {
	steps := len(d.logits) - 1
	if steps == 0 || d.density(x) == zero {
		return 0
	}
	rises, falls := make([]wide, steps), make([]wide, steps)
	for i := range steps {
		rises[i], falls[i] = d.surplus(i+1, i), d.surplus(i, i+1)
	}
	below, above := widen(x-d.low), widen(d.up-x)
	level, scale := curve(d.forward.weights, below, above), widen(float64(steps)).over(widen(d.width()))
	return curve(rises, below, above).over(level).times(scale).minus(curve(falls, below, above).over(level).times(scale))
}

// addThroughControl adds the gradient of something whose derivative in control point k is
// sign * scale * slopes[k]. A component's logit raises the points after it, and lowers the rest.
func (d bezier) addThroughControl(grad []float64, slopes []wide, sign float64, scale wide) {
	n := len(grad)
	rises, falls := make([]wide, n+1), make([]wide, n+1)
	for k, slope := range slopes {
		rises[k], falls[k] = slope.times(d.mirrored.control[n-k]), slope.times(d.forward.control[k])
	}
	_, risesFrom := flanks(rises)
	fallsBefore, _ := flanks(falls)
	for i, weight := range d.forward.weights {
		factor := weight.times(d.weightSlopes[i]).times(scale)
		grad[i] += sign * risesFrom[i+1].times(factor).minus(fallsBefore[i+1].times(factor))
	}
}

func (d bezier) basis(below, above wide) []wide {
	return normalized(basisTerms(len(d.forward.weights), below, above))
}

func (d bezier) gradCDF(grad []float64, x float64) {
	if d.low < x && x < d.up {
		d.addThroughControl(grad, d.basis(widen(x-d.low), widen(d.up-x)), 1, one)
	}
}

// addDrift adds how fast the logits move a draw that divides the support in the ratio of below to above.
func (d bezier) addDrift(grad []float64, below, above wide) {
	d.addThroughControl(grad, d.basis(below, above), -1, widen(d.width()).over(d.forward.density(below, above)))
}

func (d bezier) gradSample(grad []float64, x float64) {
	if d.low < x && x < d.up {
		d.addDrift(grad, widen(x-d.low), widen(d.up-x))
	}
}

func (d bezier) gradICDF(grad []float64, q float64) {
	if 0 < q && q < 1 {
		below, above := d.split(q)
		d.addDrift(grad, below, above)
	}
}

// gradMean uses that the mean is up less the cdf's integral, which averages the control points.
func (d bezier) gradMean(grad []float64) {
	points := len(grad) + 1
	spacing := widen(d.width()).over(widen(float64(points)))
	d.addThroughControl(grad, slices.Repeat([]wide{one}, points), -1, spacing)

	// One component's own mean may be nearly the mixture's. For that one, weights near
	// the greatest count as that less a shortfall, so that their bulk cancels exactly.
	weights, top, mean := d.forward.weights, slices.Index(d.logits, slices.Max(d.logits)), 0.0
	for i, weight := range weights {
		mean += float64(i) * weight.float()
	}
	middle, bulk := int(math.Round(mean)), 0
	factor, rest := weights[middle].times(d.weightSlopes[middle]).times(spacing), sum{}
	for i, weight := range weights {
		if weight.over(weights[top]).float() > 0.5 {
			bulk += middle - i
			rest.add(float64(i-middle) * d.surplus(top, i).times(factor).float())
		} else {
			rest.add(float64(middle-i) * weight.times(factor).float())
		}
	}
	rest.add(float64(bulk) * weights[top].times(factor).float())
	grad[middle] = rest.value()
}
