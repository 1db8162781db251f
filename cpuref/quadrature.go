package cpuref

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// A rule is the nodes and weights of a Gauss-Legendre quadrature on [0, 1].
type rule struct{ nodes, weights []float64 }

// newRule returns the rule that is exact below degree 2 points.
func newRule(points int) rule {
	r := rule{make([]float64, points), make([]float64, points)}
	quad.Legendre{}.FixedLocations(r.nodes, r.weights, 0, 1)
	return r
}

const panelPoints = 16

var panelRule = newRule(panelPoints)

func gauss(f func(float64) float64, from, to float64) float64 {
	return quad.Fixed(f, from, to, panelPoints, quad.Legendre{}, 0)
}

// refine improves an estimate of an integral by halving its range, at most depth times over,
// and visits the panels that it ends with.
func refine(f func(float64) float64, from, to, estimate float64, depth int, visit func(from, to, part float64)) {
	middle := (from + to) / 2
	left, right := gauss(f, from, middle), gauss(f, middle, to)
	if depth == 0 || math.Abs(left+right-estimate) < 1e-12 {
		visit(from, middle, left)
		visit(middle, to, right)
		return
	}
	refine(f, from, middle, left, depth-1, visit)
	refine(f, middle, to, right, depth-1, visit)
}
