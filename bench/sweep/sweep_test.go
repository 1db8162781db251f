package main

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/bench/benchfmt"
)

func swept(t *testing.T, sweep, workload string) []benchfmt.Record {
	var out bytes.Buffer
	require.NoError(t, run(&out, regexp.MustCompile(sweep), regexp.MustCompile("^"+workload+"$")))
	records, err := benchfmt.Read(&out)
	require.NoError(t, err)
	return records
}

func TestOnlyDegree4HasNoNeighbour(t *testing.T) {
	records := swept(t, "degrees", "logsumexp")
	require.Len(t, records, 2*len(degrees))
	for _, r := range records {
		assert.Equal(t, r.Degree == 4, r.Neighbour == 0, "degree %d", r.Degree)
		assert.GreaterOrEqual(t, r.Items, 32)
	}
}

func TestLengthsCountItems(t *testing.T) {
	var items []int
	for _, r := range swept(t, "lengths", "binomial/mean")[:6] {
		items = append(items, r.Items)
	}
	assert.Equal(t, []int{16, 15, 17, 1024, 1023, 1025}, items)
}

func TestGonumFailsOnlySomeRows(t *testing.T) {
	t.Chdir("../..")
	records := swept(t, "accuracy", "(logsumexp|binomial/cdf)")
	require.Len(t, records, 2)
	for _, r := range records {
		assert.Greater(t, r.Within, r.Rows/2, r.Workload)
		assert.Less(t, r.Within, r.Rows, r.Workload)
	}
}
