package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each allowance is about four standard errors of a fit to this many draws.

func TestContinuousBernoulliIsRecovered(t *testing.T) {
	assert.InDeltaSlice(t, trueLogit, refit(continuousBernoulli, trueLogit), 0.1)
}

func TestBezierIsRecovered(t *testing.T) {
	assert.InDeltaSlice(t, weights(trueLogits), weights(refit(bezier, trueLogits)), 0.05)
}
