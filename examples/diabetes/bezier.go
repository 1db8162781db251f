package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/distkern/distkern/dist"
	"github.com/distkern/distkern/examples/internal/objective"
)

const (
	degree = 32
	shapes = 4   // a row of logits is a sum of this many, since the data are too few for 32 free logits
	margin = 0.1 // the bounds lie this share of the training range beyond its ends
)

// basis has a row for each shape: the Chebyshev polynomials, from the first, across the logits.
// The first moves a distribution, the second spreads it, the third skews it.
var basis = func() *mat.Dense {
	b := mat.NewDense(shapes, degree, nil)
	b.Apply(func(shape, logit int, _ float64) float64 {
		return math.Cos(float64(shape+1) * math.Acos(2*float64(logit)/(degree-1)-1))
	}, b)
	return b
}()

// A regression gives each patient the logits design × coefficients × basis.
type regression struct {
	design       *mat.Dense
	progressions *dist.Array[float64]
	bounds       *dist.Bounds
}

func newRegression(patients []patient, scale scaling, bounds *dist.Bounds) regression {
	return regression{scale.design(patients), dist.Vector(progressions(patients)), bounds}
}

func (r regression) distribution(coefficients []float64) dist.BezierCDF[float64] {
	var amounts, logits mat.Dense
	amounts.Mul(r.design, mat.NewDense(inputs, shapes, coefficients))
	logits.Mul(&amounts, basis)
	return dist.BezierCDF[float64]{Logits: must(dist.FromDense(&logits)), Bounds: r.bounds}
}

// loss returns the penalised negative log-likelihood, and writes its gradient to grad.
func (r regression) loss(grad, coefficients []float64, penalty float64) float64 {
	// An upstream of -1 is the derivative of the loss by each score.
	scores, byLogits, err := r.distribution(coefficients).LogProbAndGrad(nil, nil, r.progressions, dist.Scalar(-1.0))
	loss := -floats.Sum(elements(scores, err))

	// The chain rule takes the gradient back through the two products.
	var byAmounts mat.Dense
	byAmounts.Mul(must(dist.ToDense(byLogits)), basis.T())
	mat.NewDense(inputs, shapes, grad).Mul(r.design.T(), &byAmounts)

	// The constant's coefficients are free. The others pay more, the rougher their shape.
	for i := shapes; i < len(coefficients); i++ {
		order := float64(i%shapes + 1)
		pull := penalty * order * order * order * order * coefficients[i]
		loss += pull * coefficients[i] / 2
		grad[i] += pull
	}
	return loss
}

func (r regression) forecasts(coefficients []float64) []forecast {
	d := r.distribution(coefficients)
	values := must(r.progressions.Slice())
	scores, distances := elements(d.LogProb(nil, r.progressions)), elements(d.CRPS(nil, r.progressions))
	// A column of levels broadcasts against the patients.
	quantiles := must(dist.ToDense(must(d.ICDF(nil, must(dist.FromSlice(levels, len(levels), 1))))))

	forecasts := make([]forecast, len(values))
	for i := range forecasts {
		forecasts[i] = forecast{quantiles: mat.Col(nil, i, quantiles), observed: values[i], logLikelihood: scores[i], crps: distances[i]}
	}
	return forecasts
}

func boundsAround(values []float64) *dist.Bounds {
	low, up := slices.Min(values), slices.Max(values)
	return &dist.Bounds{Low: low - margin*(up-low), Up: up + margin*(up-low)}
}

func fitBezier(training []patient, penalty float64) model {
	scale, bounds := newScaling(training), boundsAround(progressions(training))
	r := newRegression(training, scale, bounds)
	loss := func(grad, coefficients []float64) float64 { return r.loss(grad, coefficients, penalty) }
	best := must(objective.Minimize(loss, inputs*shapes, 1e-3))
	return func(patients []patient) []forecast { return newRegression(patients, scale, bounds).forecasts(best) }
}
