// Package objective hands gonum's optimize a loss that comes with its gradient.
package objective

import (
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// Minimize runs L-BFGS from n zeros until no entry of the gradient is over tolerance.
// loss returns its value at x, and writes its gradient to grad.
func Minimize(loss func(grad, x []float64) float64, n int, tolerance float64) ([]float64, error) {
	// optimize asks for the value and the gradient apart, so the last pair is kept.
	var at []float64
	value, gradient := 0.0, make([]float64, n)
	evaluate := func(x []float64) float64 {
		if !slices.Equal(x, at) {
			at, value = append(at[:0], x...), loss(gradient, x)
		}
		return value
	}
	problem := optimize.Problem{Func: evaluate, Grad: func(grad, x []float64) {
		evaluate(x)
		copy(grad, gradient)
	}}
	result, err := optimize.Minimize(problem, make([]float64, n), &optimize.Settings{GradientThreshold: tolerance}, &optimize.LBFGS{})
	if err != nil {
		return nil, err
	}
	return result.X, nil
}
