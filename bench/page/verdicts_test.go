package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/bench/benchfmt"
)

// lines makes up records: each is the fields that differ from a float32 logsumexp of 8 items on AVX-512.
func lines(fields ...string) string {
	var text strings.Builder
	for _, own := range fields {
		text.WriteString(`{"workload":"logsumexp","dtype":"float32","items":8,"device":"cpu:avx512",` + own + "}\n")
	}
	return text.String()
}

func TestVerdicts(t *testing.T) {
	const (
		ours, ours64 = `"ns_per_item":1`, `"ns_per_item":1,"dtype":"float64"`
		stock, tuned = `"peer":"torch","kind":"stock","device":"cpu",`, `"peer":"jax.jit","kind":"tuned","device":"cpu",`
		scalar, one  = `"sweep":"scalar","ns_per_item":`, `"sweep":"one item","elementwise":true,"ns_per_item":`
		met          = "met by all 1"
	)
	for _, test := range []struct {
		judge   func(records) verdict
		records string
		want    string // the outcome, or how the one miss is described
	}{
		{targets, lines(ours, stock+`"ns_per_item":2`), met},
		{targets, lines(ours, stock+`"ns_per_item":9`, tuned+`"ns_per_item":1.99`), "1.99x over jax.jit, for 2x"},
		{targets, lines(ours, stock+`"ns_per_item":2`, stock+`"ns_per_item":1,"added":true`), met},
		{targets, lines(ours, stock+`"ns_per_item":1,"items":9`), "unmeasured"},
		{overStock, lines(ours, stock+`"ns_per_item":1`), "unmeasured"},
		{overStock, lines(ours64, stock+`"ns_per_item":2,"dtype":"float64"`, tuned+ours64), met},
		{overStock, lines(ours64, stock+`"ns_per_item":1.9,"dtype":"float64","added":true`), "1.90x over torch"},
		{overTuned, lines(ours64, tuned+ours64), "1.00x over jax.jit"},
		{overTuned, lines(ours64, tuned+ours64+`,"added":true`), "unmeasured"},
		{avx2, lines(ours, `"sweep":"avx2","ns_per_item":2.5`), met},
		{avx2, lines(ours, `"sweep":"avx2","ns_per_item":2.6`), "2.60x"},
		{portable, lines(scalar+`5,"device":"cpu:portable"`, scalar+`5,"device":"ref"`), met},
		{portable, lines(scalar+`5,"device":"cpu:portable"`, scalar+`5,"device":"ref"`, scalar+`4,"peer":"gonum"`), "1.25x the time of gonum"},
		{oneElement, lines(one+`149`, one+`999,"elementwise":false`), met},
		{oneElement, lines(one + `150`), "150 ns"},
		{oneElement, lines(one + `99,"allocations":2`), "99.0 ns and 2 allocations"},
		{cliffs, lines(ours + `,"neighbour_ns_per_item":0.25`), met},
		{cliffs, lines(ours + `,"neighbour_ns_per_item":0.2,"sweep":"degree","degree":37`), "degree 37: 5.00x"},
		{cliffs, lines(ours + `,"neighbour_ns_per_item":0.2,"inputs":"huge logits","form":"probs"`), "huge logits as probs: 5.00x"},
	} {
		all, err := benchfmt.Read(strings.NewReader(test.records))
		require.NoError(t, err)
		v := test.judge(all)
		got := v.outcome()
		if len(v.misses) == 1 {
			got = v.misses[0].how
		}
		assert.Equal(t, test.want, got, test.records)
	}
}
