package cpuref

import "slices"

// massMoments returns the integral of a mixture's cdf times each basis polynomial, from 0
// to the point that is these distances inside its two ends. The rule is exact for those products.
func massMoments(m mixture, below, above float64) []wide {
	n := len(m.weights)
	moments, r := slices.Repeat([]wide{zero}, n+1), newRule(n+1)
	for i, node := range r.nodes {
		basis := normalized(basisTerms(n, widen(below).times(widen(node)), widen(above).plus(widen(below).times(widen(1-node)))))
		scale := dot(m.control, basis).times(widen(below)).times(widen(r.weights[i]))
		for k, term := range basis {
			moments[k] = moments[k].plus(term.times(scale))
		}
	}
	return moments
}

func dot(a, b []wide) wide {
	all := zero
	for i := range a {
		all = all.plus(a[i].times(b[i]))
	}
	return all
}

// tailMoments returns the cdf's massMoments below x, and the mirrored mixture's above it.
func (d bezier) tailMoments(x float64) (lower, upper []wide) {
	x = min(max(x, d.low), d.up)
	return massMoments(d.forward, x-d.low, d.up-x), massMoments(d.mirrored, d.up-x, x-d.low)
}

// crps integrates the squared cdf below x, and the squared sf above it.
func (d bezier) crps(x float64) float64 {
	lower, upper := d.tailMoments(x)
	return dot(d.forward.control, lower).plus(dot(d.mirrored.control, upper)).float() + max(d.low-x, x-d.up, 0)
}

func (d bezier) gradCRPS(grad []float64, x float64) {
	lower, upper := d.tailMoments(x)
	slices.Reverse(upper)
	d.addThroughControl(grad, lower, 1, widen(2))
	d.addThroughControl(grad, upper, -1, widen(2))
}
