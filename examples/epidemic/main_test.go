package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/distkern/distkern/device"
)

// exact returns the probability of each number infected, by stepping the Markov chain itself.
func exact(e epidemic) []float64 {
	now := make([]float64, e.population+1)
	now[e.firstCases] = 1
	for range e.steps {
		next := make([]float64, len(now))
		next[0] = now[0]
		for from := 1; from < len(now); from++ {
			cases := distuv.Binomial{N: float64(e.population), P: 1 - math.Pow(1-e.contact, float64(from))}
			for to := range next {
				next[to] += now[from] * cases.Prob(float64(to))
			}
		}
		now = next
	}
	return now
}

func TestFollowsTheExactChain(t *testing.T) {
	const particles = 10000
	small := epidemic{population: 40, firstCases: 2, contact: 0.04, steps: 6}
	observed := make([]float64, small.population+1)
	for _, count := range small.simulate(must(device.Default()), particles) {
		observed[count] += 1.0 / particles
	}

	// By the Dvoretzky-Kiefer-Wolfowitz inequality, sound draws pass this for all but one seed in a million.
	limit, gap := math.Sqrt(math.Log(2e6)/(2*particles)), 0.0
	for count, probability := range exact(small) {
		gap += observed[count] - probability
		assert.InDelta(t, 0, gap, limit, "the cdf at %d", count)
	}
}

func TestSummarize(t *testing.T) {
	extinct, mean := summarize([]int64{3, 0, 5, 10})
	assert.Equal(t, []float64{0.25, 6}, []float64{extinct, mean})
}
