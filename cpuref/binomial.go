package cpuref

import "math"

// A binomial counts the rarer of the two outcomes, whose probability keeps its
// digits however near the other's is to 1.
type binomial struct {
	n          int64
	p, q       float64 // p <= q
	logP, logQ float64
	rare       wide // p again, for when it underflows
	mirrored   bool // the rarer outcome is failure

	prob, logit float64 // of success
	byProb      bool    // the parameter was given as prob
}

func binomialByProb(n int64, prob float64) binomial {
	p := math.Abs(min(prob, 1-prob)) // exact
	d := binomial{n: n, p: p, q: 1 - p, logP: logOfTiny(p), logQ: math.Log1p(-p), rare: widen(p), mirrored: prob > 0.5, prob: prob}
	d.byProb = true
	rate := d.logQ - d.logP
	if p > 0.125 { // the logarithms cancel
		rate = math.Log1p((1 - 2*p) / p)
	}
	d.logit = math.Copysign(rate, prob-0.5)
	return d
}

func binomialByLogit(n int64, logit float64) binomial {
	rate := math.Abs(logit)
	odds := math.Exp(-rate)
	d := binomial{n: n, q: 1 / (1 + odds), logQ: -math.Log1p(odds), mirrored: logit > 0, logit: logit}
	d.rare, d.logP = wideExp(-rate).over(widen(1+odds)), d.logQ-rate
	d.p = d.rare.float()
	if d.prob = d.p; d.mirrored {
		d.prob = d.q
	}
	return d
}

// mirror converts a count of successes to one of the rarer outcome, or back.
func (d binomial) mirror(k int64) int64 {
	if d.mirrored {
		return d.n - k
	}
	return k
}

// certain reports whether the rarer outcome never happens.
func (d binomial) certain() bool { return d.n == 0 || d.rare == zero }

func (d binomial) rareMean() float64 { return d.rare.times(widen(float64(d.n))).float() }
func (d binomial) variance() float64 { return d.rareMean() * d.q }

// excess returns k less the rarer outcome's mean, with one rounding.
func (d binomial) excess(k int64) float64 { return math.FMA(-float64(d.n), d.p, float64(k)) }

func (d binomial) mean() float64 {
	if d.mirrored {
		return float64(d.n) - d.rareMean()
	}
	return d.rareMean()
}

// logMass returns the log probability that the rarer outcome happens k times, in
// Loader's form (2000), where the large parts of the factorials have cancelled on paper.
func (d binomial) logMass(k int64) float64 {
	n, x, y := float64(d.n), float64(k), float64(d.n-k)
	switch {
	case k < 0 || k > d.n || k > 0 && d.certain():
		return math.Inf(-1)
	case k == 0:
		return n * d.logQ
	case k == d.n:
		return n * d.logP
	}
	var total sum
	for _, term := range [...]float64{
		stirlingError(n), -stirlingError(x), -stirlingError(y), -math.Log(2*math.Pi*x*(y/n)) / 2,
		-deviance(x, d.excess(k), n, d.p, d.logP), -deviance(y, -d.excess(k), n, d.q, d.logQ),
	} {
		total.add(term)
	}
	return total.value()
}

// mass is exp(logMass), except where a tiny p makes the logarithm so large that its rounding would show.
func (d binomial) mass(k int64) wide {
	const underflows = 200 // 1 / 200! does
	if k < 0 || k > min(d.n, underflows) || d.rareMean() >= 1 {
		return wideExp(d.logMass(k))
	}
	mass := wideExp(float64(d.n-k) * d.logQ)
	for i := range k {
		mass = mass.times(d.rare).times(widen(float64(d.n-i) / float64(i+1)))
	}
	return mass
}

// expectation averages a function of the rarer outcome's count. It visits at least four counts in
// each standard deviation. The summands are so smooth that those stand for the rest to 25 digits.
func (d binomial) expectation(f func(k int64, logMass float64) float64) float64 {
	sigma, centre := math.Sqrt(d.variance()), int64(d.rareMean())
	stride, reach := max(1, int64(sigma/4)), int64(10*sigma)+30
	var total sum
	for k := max(0, centre-reach); k <= min(d.n, centre+reach); k += stride {
		if logMass := d.logMass(k); !math.IsInf(logMass, -1) {
			total.add(math.Exp(logMass) * f(k, logMass))
		}
	}
	return float64(stride) * total.value()
}

func (d binomial) entropy() float64 {
	return d.expectation(func(_ int64, logMass float64) float64 { return -logMass })
}

// stirlingError returns log(x!) less Stirling's approximation, for a whole x >= 1.
func stirlingError(x float64) float64 {
	var steps float64
	for ; x < 20; x++ { // each step is (x + 1/2) log(1 + 1/x) - 1
		steps += atanhExcess(1 / (2*x + 1))
	}
	r := 1 / (x * x)
	return steps + (1.0/12-r*(1.0/360-r*(1.0/1260-r*(1.0/1680-r*(1.0/1188)))))/x
}

// deviance returns x log(x / (n p)) - excess, where excess is x - n p.
func deviance(x, excess, n, p, logP float64) float64 {
	switch v := excess / (x + n*p); {
	case math.Abs(v) < 0.5:
		return v * (excess + 2*x*atanhExcess(v))
	case p < 1e-290:
		return x*(math.Log(x/n)-logP) - excess
	}
	return x*math.Log(x/(n*p)) - excess
}

// atanhExcess returns atanh(v) / v - 1, for |v| <= 1/2.
func atanhExcess(v float64) float64 {
	var total sum
	for power, odd := v*v, 3.0; power > negligible*v*v; power, odd = power*v*v, odd+2 {
		total.add(power / odd)
	}
	return total.value()
}
