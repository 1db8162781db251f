package main

import (
	"bytes"
	"image/png"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat"
)

func TestLossHasItsGradient(t *testing.T) {
	patients := load()[:40]
	r := newRegression(patients, newScaling(patients), boundsAround(progressions(patients)))
	at, grad := make([]float64, inputs*shapes), make([]float64, inputs*shapes)
	for i := range at {
		at[i] = math.Sin(float64(i)) / 2
	}
	loss := func(coefficients []float64) float64 { return r.loss(grad, coefficients, 0.3) }
	want := fd.Gradient(nil, loss, at, &fd.Settings{Formula: fd.Central})
	loss(at)
	assert.InDeltaSlice(t, want, grad, 1e-5)
}

func TestNoModelSeesThePatientsThatItForecasts(t *testing.T) {
	patients := load()
	spy := func(training []patient, _ float64) model {
		return func(held []patient) (forecasts []forecast) {
			for _, p := range held {
				assert.False(t, slices.Contains(training, p))
				forecasts = append(forecasts, forecast{observed: p.progression})
			}
			return forecasts
		}
	}
	forecasts := crossValidate("spy", spy, patients).forecasts
	assert.Equal(t, progressions(patients), collect(forecasts, observed))
}

// The expected values come from the same procedure in NumPy and SciPy, with each CRPS by quadrature.
func TestHeldOutScores(t *testing.T) {
	bezier, normal := compare(load())
	means := func(t trial) (all []float64) {
		for _, score := range []func(forecast) float64{logLikelihood, crps, narrow.coverage, wide.coverage, wide.width} {
			all = append(all, stat.Mean(collect(t.forecasts, score), nil))
		}
		return all
	}
	assert.InEpsilonSlice(t, []float64{-5.330200, 30.33387, 46.83258, 91.85520, 174.9921}, means(bezier), 1e-4)
	assert.InEpsilonSlice(t, []float64{-5.419131, 30.94304, 46.15385, 88.91403, 179.0300}, means(normal), 1e-4)
	assert.Regexp(t, `CRPS \(lower wins\) +30\.33 +30\.94 +-0\.61 ±`, report(bezier, normal))

	picture, err := png.DecodeConfig(bytes.NewReader(render(bezier, normal)))
	require.NoError(t, err)
	assert.Equal(t, []int{1200, 528}, []int{picture.Width, picture.Height})
}
