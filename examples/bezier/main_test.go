package main

import (
	"bytes"
	"image/png"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// mixtureCDF is the same distribution, built from gonum's Beta.
func mixtureCDF(x float64) (sum float64) {
	for i, logit := range logits {
		component := distuv.Beta{Alpha: float64(i + 1), Beta: float64(len(logits) - i)}
		sum += math.Exp(logit-floats.LogSumExp(logits)) * component.CDF((x-low)/(up-low))
	}
	return sum
}

func TestPictureShowsTheMixture(t *testing.T) {
	p := describe()
	for i, x := range p.x {
		assert.InDelta(t, mixtureCDF(x), p.cdf[i], 1e-12)
	}
	for i, quantile := range p.quantiles {
		assert.InDelta(t, levels[i], mixtureCDF(quantile), 1e-12)
		below := floats.Count(func(x float64) bool { return x <= quantile }, p.samples)
		assert.InDelta(t, levels[i], float64(below)/draws, 0.015) // over 4 standard errors
	}

	picture, err := png.DecodeConfig(bytes.NewReader(render(p)))
	require.NoError(t, err)
	assert.Equal(t, []int{1200, 432}, []int{picture.Width, picture.Height})
}
