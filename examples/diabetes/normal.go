package main

import (
	"log"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// fitNormal is a ridge regression, with one standard deviation for all patients.
func fitNormal(training []patient, penalty float64) model {
	scale, targets := newScaling(training), progressions(training)
	coefficients := ridge(scale.design(training), targets, penalty)
	means := func(patients []patient) []float64 {
		var product mat.VecDense
		product.MulVec(scale.design(patients), coefficients)
		return product.RawVector().Data
	}
	deviation := floats.Distance(means(training), targets, 2) / math.Sqrt(float64(len(training)-inputs))

	return func(patients []patient) (forecasts []forecast) {
		for i, mean := range means(patients) {
			d, x := distuv.Normal{Mu: mean, Sigma: deviation}, patients[i].progression
			forecasts = append(forecasts, forecast{
				quantiles: collect(levels, d.Quantile), observed: x, logLikelihood: d.LogProb(x), crps: normalCRPS(d, x),
			})
		}
		return forecasts
	}
}

// ridge leaves the constant's coefficient free.
func ridge(design *mat.Dense, targets []float64, penalty float64) *mat.VecDense {
	var gram mat.Dense
	gram.Mul(design.T(), design)
	for i := 1; i < inputs; i++ {
		gram.Set(i, i, gram.At(i, i)+penalty)
	}
	var moments, coefficients mat.VecDense
	moments.MulVec(design.T(), mat.NewVecDense(len(targets), targets))
	if err := coefficients.SolveVec(&gram, &moments); err != nil {
		log.Fatal(err)
	}
	return &coefficients
}

func normalCRPS(d distuv.Normal, x float64) float64 {
	z := (x - d.Mu) / d.Sigma
	return d.Sigma * (z*math.Erf(z/math.Sqrt2) + 2*distuv.UnitNormal.Prob(z) - 1/math.SqrtPi)
}
