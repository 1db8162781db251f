package ptx

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// awkwardOperands have runs of zeros and ones and exponents far apart, so that ties
// and exact results are common. The first of each triple is positive.
func awkwardOperands(t scalar, n int) [][3]uint64 {
	random := rand.New(rand.NewPCG(5, 6))
	draw := func(signs int) uint64 {
		fraction := math.Ldexp(float64(random.IntN(64)-32), -6-random.IntN(t.bits*3/4))
		return t.fromFloat(math.Ldexp(1+fraction, random.IntN(2*t.bits)-t.bits) * float64(1-2*random.IntN(signs)))
	}
	return tabulate(n, func(int) [3]uint64 { return [3]uint64{draw(1), draw(2), draw(2)} })
}

func TestEveryRoundingAgreesWithBigFloat(t *testing.T) {
	modes := map[string]big.RoundingMode{
		"rn": big.ToNearestEven, "rz": big.ToZero, "rm": big.ToNegativeInf, "rp": big.ToPositiveInf,
	}
	for _, op := range []struct {
		name, sources string
		exact         func(z, a, b, c *big.Float) *big.Float
	}{
		{"add", "%c, %b", func(z, _, b, c *big.Float) *big.Float { return z.Add(c, b) }},
		{"sub", "%c, %b", func(z, _, b, c *big.Float) *big.Float { return z.Sub(c, b) }},
		{"mul", "%a, %b", func(z, a, b, _ *big.Float) *big.Float { return z.Mul(a, b) }},
		{"div", "%a, %b", func(z, a, b, _ *big.Float) *big.Float { return z.Quo(a, b) }},
		{"fma", "%a, %b, %c", func(z, a, b, c *big.Float) *big.Float { return z.Add(z.Mul(a, b), c) }},
		{"rcp", "%b", func(z, _, b, _ *big.Float) *big.Float { return z.Quo(big.NewFloat(1), b) }},
		{"sqrt", "%a", func(z, a, _, _ *big.Float) *big.Float { return z.Sqrt(a) }},
	} {
		for typ, precision := range map[scalar]uint{f32: 24, f64: 53} {
			operands := awkwardOperands(typ, 500)
			for modifier, mode := range modes {
				body := fmt.Sprintf("%s.%s%v %%d, %s", op.name, modifier, typ, op.sources)
				for i, got := range evaluate(t, body, operands...) {
					x := tabulate(3, func(j int) *big.Float { return big.NewFloat(typ.float(operands[i][j])) })
					exact := op.exact(new(big.Float).SetPrec(500), x[0], x[1], x[2])
					want, _ := exact.SetMode(mode).SetPrec(precision).Float64()
					require.Equal(t, want, typ.float(got), "%s of %v", body, x)
				}
			}
		}
	}
}

func TestApproximationsUseTheirAllowanceAndNoMore(t *testing.T) {
	ulp := func(y float64) float64 { return math.Exp2(math.Floor(math.Log2(math.Abs(y))) - 23) }
	for _, c := range []struct {
		body      string
		low, high float64
		exact     func(x float64) float64
		allowed   func(y float64) float64
	}{
		{"ex2.approx.f32 %d, %a", -100, 100, math.Exp2, func(y float64) float64 { return 2 * ulp(y) }},
		{"lg2.approx.f32 %d, %a", 0.5, 2, math.Log2, func(float64) float64 { return 0x1p-22 }},
		{"lg2.approx.f32 %d, %a", 2, 1e6, math.Log2, func(y float64) float64 { return 0x1p-22 * y }},
		{"rcp.approx.f32 %d, %a", -9, 9, func(x float64) float64 { return 1 / x }, ulp},
		{"div.full.f32 %d, %a, 0f40400000", -9, 9, func(x float64) float64 { return x / 3 }, func(y float64) float64 { return 2 * ulp(y) }},
		{"sqrt.approx.f32 %d, %a", 0, 99, math.Sqrt, func(y float64) float64 { return 0x1p-23 * y }},
		{"rsqrt.approx.f32 %d, %a", 0, 99, reciprocalRoot, func(y float64) float64 { return math.Exp2(-22.9) * y }},
		{"sin.approx.f32 %d, %a", -6, 6, math.Sin, func(float64) float64 { return math.Exp2(-20.5) }},
		{"cos.approx.f32 %d, %a", 7, 300, math.Cos, func(float64) float64 { return math.Exp2(-14.7) }},
	} {
		random := rand.New(rand.NewPCG(7, 8))
		operands := tabulate(500, func(int) [3]uint64 { return [3]uint64{f32.fromFloat(c.low + (c.high-c.low)*random.Float64())} })
		var least, most float64
		for i, got := range evaluate(t, c.body, operands...) {
			y := c.exact(f32.float(operands[i][0]))
			used := (f32.float(got) - y) / c.allowed(y)
			least, most = min(least, used), max(most, used)
		}
		assert.InDelta(t, -0.95, least, 0.05+1e-6, c.body)
		assert.InDelta(t, 0.95, most, 0.05+1e-6, c.body)
	}
}
