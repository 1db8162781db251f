package main

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestContinuousBernoulliGradients(t *testing.T) {
	assertResults(t, map[string][]float64{
		// At a logit of 0 the density is 1 + l (x - 1/2), to first order.
		"cb grad_log_prob --logits 0 --value 0.25":                       {-0.25},
		"cb grad_log_prob --probs 0.5 --value 0.25 --upstream -2":        {2},
		"cb grad_cdf --logits 0 --value 0.25 --upstream 2":               {-3.0 / 16},
		"cb grad_icdf --logits 0 --value 0.25 --upstream 2":              {3.0 / 16},
		"cb grad_sample --logits 0 --value 0.25 --upstream 2":            {3.0 / 16},
		"cb grad_mean --logits 0 --upstream 2":                           {1.0 / 6},
		"cb grad_entropy --logits -2.5 --upstream 2":                     {5 * 0.062577591934123617}, // -l times the variance
		"cb grad_log_prob_value --logits -2.5 --value 0.25 --upstream 2": {-5},
	})
}

func TestBezierGradients(t *testing.T) {
	startWithRamp(t)
	// With the second weight w = 3/4, the cdf is (1 - w)(2t - t^2) + w t^2, and dw/dlogits is ∓3/16.
	byLogits := func(byWeight float64) []float64 { return []float64{-3 * byWeight / 16, 3 * byWeight / 16} }
	const twice = " --upstream 2" + ramp
	assertResults(t, map[string][]float64{
		"bezier grad_log_prob --value 0" + ramp:               byLogits(-4.0 / 3),
		"bezier grad_log_prob_value --value 0" + ramp:         {1.0 / 3},
		"bezier grad_cdf --value 0" + ramp:                    byLogits(-3.0 / 8),
		"bezier grad_sample --value 0" + ramp:                 byLogits(2),
		"bezier grad_icdf --value 0.15625 --damping 1" + ramp: byLogits(2),
		"bezier grad_mean" + ramp:                             byLogits(4.0 / 3),
		"bezier grad_entropy --points 256" + ramp:             byLogits(1.5*math.Log(3) - 2),
		"bezier grad_crps --value 3" + twice:                  byLogits(2 * -16.0 / 15),
		"bezier grad_mean --normalization sigmoid" + twice:    {-0.32, 0.16},
	})
}

func TestBinomialGradients(t *testing.T) {
	assertResults(t, map[string][]float64{
		"binomial grad_log_prob --total-count 10 --logits 0 --value 7":                {2},
		"binomial grad_log_prob --total-count 10 --probs 0.5 --value 7 --upstream -1": {-8},
		"binomial grad_cdf --total-count 3 --probs 0.5 --value 1":                     {-1.5},
		"binomial grad_mean --total-count 10 --logits 0":                              {2.5},
		"binomial grad_entropy --probs 0.25":                                          {math.Log(3)},
	})
	assert.Equal(t, "+Inf\n", succeed(t, "binomial grad_log_prob --probs 0 --value 1"))
}

func TestGradientHasTheShapeOfItsVariable(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "pair.npy", []float64{0, 0}, 1, 2)
	writeFile(t, "x.npy", []float64{0, 1, 0, 1, 0.5, 1}, 3, 2)
	writeFile(t, "column.npy", []float64{1, 2, 4}, 3, 1)
	for line, want := range map[string]string{
		"cb grad_log_prob --logits pair.npy --value x.npy":                       "-1,1.5\n",
		"cb grad_log_prob --logits pair.npy --value x.npy --upstream column.npy": "-1.5,3.5\n",
		"cb grad_log_prob --logits 0 --value x.npy":                              "0.5\n",
		"cb grad_log_prob_value --logits column.npy --value 0.5":                 "7\n",
		"binomial grad_log_prob --total-count 4 --logits 0 --value column.npy":   "1\n",
	} {
		assert.Equal(t, want, succeed(t, line), line)
	}
}

func TestUpstreamAndOtherHaveASayInTheType(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "single.npy", []float32{0.5})
	out := filepath.Join(t.TempDir(), "out.npy")
	for _, line := range []string{"grad_mean --upstream", "kl --other-logits", "kl --other-probs"} {
		succeed(t, "cb "+line+" single.npy --logits 0 --out "+out)
		assert.Contains(t, readFile(t, out), "f4', 'fortran_order'", line)
	}
}

func TestGradientBadData(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "three.npy", []float64{1, 2, 3}, 3)
	assertFailures(t, exitFailed, map[string]string{
		"cb grad_mean --logits 0 --upstream three.npy":       "--logits 0 of shape () and --upstream three.npy of shape (3,), which may not widen the result,",
		"cb grad_mean --logits 0 --upstream none.npy":        "--upstream none.npy: not a number, and no such file",
		"cb grad_icdf --logits 0 --value three.npy":          "--value three.npy: quantile level[1] is 2",
		"binomial grad_log_prob --probs 0.5 --value 0.5":     "a count must be a whole number",
		"binomial grad_log_prob --probs three.npy --value 0": "--probs three.npy: probs[1] is 2",
	})
}

func TestGradientBadUsage(t *testing.T) {
	assertFailures(t, exitUsage, map[string]string{
		"cb grad_log_prob --logits 0":                         "grad_log_prob needs --value",
		"cb grad_sample --logits 0":                           "grad_sample needs --value",
		"bezier grad_crps --logits 0":                         "grad_crps needs --value",
		"cb grad_log_prob --value 0":                          "exactly one of --logits and --probs",
		"cb grad_log_prob --logits 0 --value 0 --sum":         "--sum does not apply to grad_log_prob",
		"cb grad_sample --logits 0 --value 0 --seed 1":        "--seed does not apply to grad_sample",
		"cb grad_mean --logits 0 --value 0":                   "--value does not apply to grad_mean",
		"cb log_prob --logits 0 --value 0 --upstream 1":       "--upstream does not apply to log_prob",
		"bezier grad_sample --logits 0 --value 0 --damping 1": "--damping does not apply to grad_sample",
		"bezier grad_mean --logits 0 --points 16":             "--points does not apply to grad_mean",
		"binomial grad_sample --logits 0 --value 0":           `got "grad_sample"`,
	})
}
