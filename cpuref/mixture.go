package cpuref

import "math"

// A mixture is a weighted sum of Beta(i+1, n-i), i < n. Its methods take a point
// of [0, 1] as two lengths, in the ratio of its distances from 0 and from 1.
type mixture struct {
	weights []wide
	control []wide // their running sums, from exactly 0 to exactly 1
}

func newMixture(weights []wide) mixture {
	control := append(make([]wide, 0, len(weights)+1), zero)
	for i, weight := range weights {
		control = append(control, control[i].plus(weight))
	}
	all := control[len(weights)]
	for i, point := range control {
		control[i] = point.over(all)
	}
	return mixture{weights, control}
}

func (m mixture) degree() float64 { return float64(len(m.weights)) }

func (m mixture) cdf(below, above wide) wide { return curve(m.control, below, above) }

func (m mixture) density(below, above wide) wide {
	return curve(m.weights, below, above).times(widen(m.degree()))
}

// oddsAt returns t / (1 - t) at the quantile of a level in (0, 1/2]. It takes
// Newton steps on the log of the cdf against the log of the odds, a line in the
// tail, and bisects when a step leaves the bracket or is not half the last.
func (m mixture) oddsAt(level float64) wide {
	const (
		maxSteps = 400   // 62 halvings close any bracket
		lastStep = 1e-11 // the one after it would be about its square
	)
	target := widen(level)
	// The cdf lies between t^n and n t.
	low, high := target.over(widen(2*m.degree())), widen(2*m.degree())
	odds, previous := one, math.Inf(1)
	for range maxSteps {
		mass := m.cdf(odds, one)
		shortfall := target.over(mass).log()
		if shortfall == 0 {
			break
		}
		if shortfall > 0 {
			low = odds
		} else {
			high = odds
		}
		whole := odds.plus(one)
		slope := m.density(odds, one).times(odds).over(whole.times(whole)).over(mass).float()
		step, room := shortfall/slope, high.over(low).log()
		if math.Abs(step) < lastStep {
			return odds.times(wideExp(step))
		}
		if room <= 0x1p-51 {
			break
		}
		if math.Abs(step) >= min(room, previous/2) {
			step = math.Copysign(room/2, shortfall)
		}
		odds, previous = odds.times(wideExp(step)), math.Abs(step)
	}
	return odds
}

// expectation averages a function of i + 1 over the components.
func (m mixture) expectation(f func(rank float64) float64) float64 {
	var average sum
	for i, weight := range m.weights {
		average.add(weight.float() * f(float64(i+1)))
	}
	return average.value()
}

// meanFrom returns the mean less an origin, with an error that shrinks as the components near the origin.
func (m mixture) meanFrom(origin float64) float64 {
	return m.expectation(func(rank float64) float64 { return math.FMA(-origin, m.degree()+1, rank) }) / (m.degree() + 1)
}

// variance adds the spread within the components to the spread between them.
func (m mixture) variance() float64 {
	n, centre := m.degree(), m.expectation(func(rank float64) float64 { return rank })
	return m.expectation(func(rank float64) float64 {
		return rank*(n+1-rank)/(n+2) + (rank-centre)*(rank-centre)
	}) / ((n + 1) * (n + 1))
}

func (m mixture) entropy() float64 {
	var integral sum
	m.entropyPanels(func(_, _, part float64) { integral.add(part) })
	return integral.value()
}

// entropyTerm is the entropy's integrand, over the angle whose squared sine is t. There
// every component is about 1 / sqrt(n) wide, so none slips between the first nodes.
func (m mixture) entropyTerm(angle float64) float64 {
	sin, cos := math.Sincos(angle)
	density := m.density(widen(sin*sin), widen(cos*cos))
	if density.float() == 0 {
		return 0
	}
	return -density.float() * density.log() * 2 * sin * cos
}

// entropyPanels cuts the angles into panels on which gauss has converged, and visits each with its part of the entropy.
func (m mixture) entropyPanels(visit func(from, to, part float64)) {
	panels := int(math.Sqrt(m.degree())/4) + 1
	width := math.Pi / 2 / float64(panels)
	for i := range panels {
		from, to := float64(i)*width, float64(i+1)*width
		refine(m.entropyTerm, from, to, gauss(m.entropyTerm, from, to), 20, visit)
	}
}
