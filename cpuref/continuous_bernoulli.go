package cpuref

import "math"

// negligible is a size below which expm1 and log1p are the identity in float64.
const negligible = 0x1p-60

// A continuousBernoulli is an exponential distribution cut off at a distance of
// 1 from its mode, which is at 1 for a positive logit and otherwise at 0.
//
// The exponentials are fields because a probability gives them directly, and
// going through its rounded logit would magnify that rounding by the logit.
type continuousBernoulli struct {
	prob, logit float64
	rate        float64 // |logit|
	drop        float64 // exp(-rate), the ratio of the least density to the greatest
	growth      float64 // expm1(logit)
	logitSlope  float64 // the derivative of logit in the parameter as it was given
}

func fromLogit(logit float64) continuousBernoulli {
	rate := math.Abs(logit)
	drop := math.Exp(-rate)
	prob := 1 / (1 + drop)
	if logit < 0 {
		prob = drop / (1 + drop)
	}
	return continuousBernoulli{prob: prob, logit: logit, rate: rate, drop: drop, growth: math.Expm1(logit), logitSlope: 1}
}

func fromProb(p float64) continuousBernoulli {
	small := min(p, 1-p) // exact
	rate := math.Log1p((1 - 2*small) / small)
	return continuousBernoulli{
		prob: p, logit: math.Copysign(rate, p-0.5), rate: rate, drop: small / (1 - small), growth: (2*p - 1) / (1 - p),
		logitSlope: 1 / (p * (1 - p)),
	}
}

// distances returns how far x is from the mode and from the other end. The smaller is exact.
func (d continuousBernoulli) distances(x float64) (fromMode, fromEnd float64) {
	if d.logit > 0 {
		return 1 - x, x
	}
	return x, 1 - x
}

// peak returns the density at the mode.
func (d continuousBernoulli) peak() float64 {
	if d.rate < negligible {
		return 1
	}
	return d.rate / -math.Expm1(-d.rate)
}

// decayed returns scale times the ratio of the density at x to the peak.
func (d continuousBernoulli) decayed(scale, x float64) float64 {
	fromMode, fromEnd := d.distances(x)
	if fromEnd < fromMode && d.rate > 1 && d.drop > negligible {
		return scale * d.drop * math.Exp(d.rate*fromEnd) // the smaller exponent has the smaller error
	}
	if exponent := -d.rate * fromMode; exponent < -700 {
		root := math.Exp(exponent / 2) // the ratio may underflow where the product does not
		return scale * root * root
	}
	return scale * math.Exp(-d.rate*fromMode)
}

// massWithin returns the probability of falling within a distance of the mode.
func (d continuousBernoulli) massWithin(distance float64) float64 {
	if d.rate*distance < negligible {
		return distance * d.peak()
	}
	return math.Expm1(-d.rate*distance) / math.Expm1(-d.rate)
}

func (d continuousBernoulli) logDensity(x float64) float64 {
	if x < 0 || x > 1 {
		return math.Inf(-1)
	}
	fromMode, _ := d.distances(x)
	return math.Log(d.peak()) - d.rate*fromMode
}

func (d continuousBernoulli) density(x float64) float64 {
	if x < 0 || x > 1 {
		return 0
	}
	return d.decayed(d.peak(), x)
}

// tails returns the mass on each side of x, neither by subtraction from the other.
func (d continuousBernoulli) tails(x float64) (below, above float64) {
	switch {
	case x <= 0:
		return 0, 1
	case x >= 1:
		return 1, 0
	}
	fromMode, fromEnd := d.distances(x)
	near, far := min(d.massWithin(fromMode), 1), min(d.decayed(d.massWithin(fromEnd), x), 1)
	if d.logit > 0 {
		return far, near
	}
	return near, far
}

func (d continuousBernoulli) cdf(x float64) float64 {
	below, _ := d.tails(x)
	return below
}

func (d continuousBernoulli) sf(x float64) float64 {
	_, above := d.tails(x)
	return above
}

// icdf returns log1p(q expm1(logit)) / logit, with q clamped to [0, 1].
func (d continuousBernoulli) icdf(q float64) float64 {
	var x float64
	switch step := q * d.growth; {
	case q <= 0:
		return 0
	case q >= 1:
		return 1
	case d.rate < negligible:
		return q
	case d.logit > 700: // growth is about to overflow, and equals exp(logit)
		x = softplus(d.logit+logOfTiny(q)) / d.logit
	case math.Abs(step) < negligible: // step may have underflowed
		x = q * (d.growth / d.logit)
	case step < -0.5: // 1 + step cancels
		x = math.Log((1-q)+q*d.drop) / d.logit
	default:
		x = math.Log1p(step) / d.logit
	}
	return min(x, 1)
}

// softplus returns log(1 + exp(t)).
func softplus(t float64) float64 {
	return max(t, 0) + math.Log1p(math.Exp(-math.Abs(t)))
}

// logOfTiny is math.Log, which on amd64 is wrong for subnormal numbers.
func logOfTiny(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	return math.Log(fraction) + float64(exponent)*math.Ln2
}
