package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBernstein(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "ends.npy", []float64{0, 1}, 2)

	assertResults(t, map[string][]float64{
		"bernstein --degree 2 --value 0.25":       {9.0 / 16, 6.0 / 16, 1.0 / 16},
		"bernstein --degree 1 --value 0.25 --log": {math.Log(0.75), math.Log(0.25)},
		"bernstein --degree 0 --value 0.25":       {1},
	})
	assert.Equal(t, "1,0,0\n0,0,1\n", succeed(t, "bernstein --degree 2 --value ends.npy"))

	assertFailures(t, exitFailed, map[string]string{
		"bernstein --degree 4097 --value 0": "degree 4097 is over the limit of 4096",
		"bernstein --degree 2 --value 1.5":  "t is 1.5, but must be in [0, 1]",
	})
	assertFailures(t, exitUsage, map[string]string{
		"bernstein --value 0":             "missing flags: --degree",
		"bernstein --degree -1 --value 0": `not "-1"`,
	})
}
