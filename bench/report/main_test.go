package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const ours = `{"workload":"cdf","device":"cpu:avx2","dtype":"float32","items":8,"ns_per_item":0.5}
{"workload":"cdf","device":"ref","dtype":"float32","items":8,"ns_per_item":100}
{"workload":"sf","device":"cpu:avx2","dtype":"float32","items":8,"ns_per_item":0.75,"allocate":true}
{"workload":"cdf","device":"ref","dtype":"float32","items":8,"ns_per_item":7,"degree":3}
`

// The last three did other work, so their times must not count.
const peers = `{"workload":"cdf","peer":"torch","kind":"stock","device":"cpu","dtype":"float32","items":8,"ns_per_item":20}
{"workload":"cdf","peer":"torch.compile","kind":"stock","device":"cpu","dtype":"float32","items":8,"ns_per_item":3}
{"workload":"cdf","peer":"jax.jit","kind":"tuned","device":"cpu","dtype":"float32","items":8,"ns_per_item":1.25}
{"workload":"cdf","peer":"torch.compile","kind":"tuned","device":"cpu","dtype":"float32","items":8,"ns_per_item":2}
{"workload":"cdf","peer":"torch","kind":"stock","device":"cuda","dtype":"float32","items":8,"ns_per_item":0.1}
{"workload":"cdf","peer":"torch","kind":"stock","device":"cpu","dtype":"float64","items":8,"ns_per_item":0.1}
{"workload":"cdf","peer":"torch","kind":"stock","device":"cpu","dtype":"float32","items":9,"ns_per_item":0.1}
`

const want = cpuHeading + `| cdf | cpu:avx2 | float32 | 8 | reused | 0.5 | 3 (torch.compile) | 6.00x | 1.25 (jax.jit) | 2.50x |
| cdf | ref | float32 | 8 | reused | 100 | 3 (torch.compile) | 0.03x | 1.25 (jax.jit) | 0.01x |
| sf | cpu:avx2 | float32 | 8 | allocated | 0.75 |  |  |  |  |
| cdf (--degree 3) | ref | float32 | 8 | reused | 7 |  |  |  |  |
`

func TestTable(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("ours", []byte(ours), 0o600))
	require.NoError(t, os.WriteFile("peers", []byte(peers), 0o600))

	var fromFiles, fromStdin strings.Builder
	require.NoError(t, run([]string{"ours", "peers"}, nil, &fromFiles))
	require.NoError(t, run(nil, strings.NewReader(peers+ours), &fromStdin))
	assert.Equal(t, want, fromFiles.String())
	assert.Equal(t, want, fromStdin.String())
}

func TestBadInput(t *testing.T) {
	for input, want := range map[string]string{
		peers:         "no results of distkern's",
		ours + "oops": "line 5: invalid character",
		ours + "{}":   "line 5 has no workload",
	} {
		assert.ErrorContains(t, run(nil, strings.NewReader(input), io.Discard), want)
	}
}
