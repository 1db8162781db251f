package cpuref

import "math"

// A wide is a number that is not negative, with float64's digits and an exponent
// that never runs out. Logarithms have that range too, but pay for it in digits.
type wide struct {
	digits float64 // 0, or within a factor of halfBase of 1
	power  float64 // of base: a whole number, or -Inf for 0
}

const (
	base     = 0x1p256
	halfBase = 0x1p128
	logBase  = 256 * math.Ln2
)

var (
	zero = wide{0, math.Inf(-1)}
	one  = wide{1, 0}
)

// widen converts a finite number that is not negative.
func widen(x float64) wide { return scaled(x, 0) }

// scaled returns digits * base^power.
func scaled(digits, power float64) wide {
	if digits == 0 {
		return zero
	}
	for digits < 1/halfBase {
		digits, power = digits*base, power-1
	}
	for digits >= halfBase {
		digits, power = digits/base, power+1
	}
	return wide{digits, power}
}

// wideExp returns exp(x) for x < +Inf, as if x had been rounded once more.
func wideExp(x float64) wide {
	if math.IsInf(x, -1) {
		return zero
	}
	power := math.Round(x / logBase)
	rest := math.FMA(-power, logBase, x)
	return scaled(math.Exp(min(max(rest, -logBase), logBase)), power) // past 2^53, power is no longer the nearest
}

func (a wide) times(b wide) wide { return scaled(a.digits*b.digits, a.power+b.power) }
func (a wide) over(b wide) wide  { return scaled(a.digits/b.digits, a.power-b.power) }

func (a wide) plus(b wide) wide {
	if a.power < b.power {
		a, b = b, a
	}
	switch a.power - b.power {
	case 0:
		return scaled(a.digits+b.digits, a.power)
	case 1:
		return scaled(a.digits+b.digits/base, a.power)
	}
	return a
}

// minus returns the difference as a float64. Either number alone may be out of its range.
func (a wide) minus(b wide) float64 {
	power := max(a.power, b.power)
	if math.IsInf(power, -1) {
		return 0
	}
	return wide{wide{a.digits, a.power - power}.float() - wide{b.digits, b.power - power}.float(), power}.float()
}

// log undoes wideExp even at the least float64, whose power may have been rounded away from 0.
func (a wide) log() float64 { return math.Log(a.digits) + max(a.power*logBase, -math.MaxFloat64) }

// float rounds to a float64, which may be 0 or +Inf.
func (a wide) float() float64 { return math.Ldexp(a.digits, 256*int(min(max(a.power, -8), 8))) }

func total(terms []wide) wide {
	all := zero
	for _, term := range terms {
		all = all.plus(term)
	}
	return all
}

// normalized divides terms by their total, in place.
func normalized(terms []wide) []wide {
	all := total(terms)
	for i, term := range terms {
		terms[i] = term.over(all)
	}
	return terms
}
