package main

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/distkern/distkern/device"
)

// The expected values come from logits fitted by bisection in mpmath, at 40 digits.
func TestScores(t *testing.T) {
	data := load()
	images, model := fit(must(device.Default()), data)
	scores := must(must(model.SumLogProb(nil, images, 1)).Slice())
	require.Len(t, scores, 1797)

	wide := make([]float64, len(scores))
	for i, score := range scores {
		wide[i] = float64(score)
	}
	assert.InEpsilon(t, 118.56147369, stat.Mean(wide, nil), 1e-5)
	assert.InEpsilon(t, -627.28967942, scores[988], 1e-5)

	text := report(data, scores)
	assert.Contains(t, text, "1797 images: 118.56 nats")
	assert.Equal(t, []string{"#988", "#1070", "#502", "#873"}, regexp.MustCompile(`#\d+`).FindAllString(text, -1))
}
