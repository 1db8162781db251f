package main

import (
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// written returns what the program prints and the page that it writes, in a new working folder.
func written(t *testing.T, results string) (terminal, page string) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("results", []byte(results), 0o600))
	var printed strings.Builder
	require.NoError(t, run([]string{"results"}, ".", &printed))
	text, err := os.ReadFile("benchmarks.md")
	require.NoError(t, err)
	return printed.String(), string(text)
}

func TestPage(t *testing.T) {
	terminal, page := written(t, lines(
		`"sweep":"facts","workload":"Cores","fact":"2"`,
		`"workload":"copy","ns_per_item":1,"bytes_per_item":8`,
		`"ns_per_item":2,"bytes_per_item":4`,
		`"ns_per_item":3,"peer":"torch","kind":"stock"`,
		`"ns_per_item":1,"peer":"scipy","kind":"tuned","added":true`,
		`"ns_per_item":8,"sweep":"degree","degree":16`,
		`"ns_per_item":96,"sweep":"degree","neighbour_ns_per_item":16`,
		`"sweep":"accuracy","rows":1000,"within":1000`,
		`"sweep":"accuracy","rows":1000,"within":999,"peer":"torch","kind":"stock"`,
		`"sweep":"command","workload":"A file","ns_per_item":2e9,"bytes_per_item":1e9,"peak_bytes":5e7`,
	))
	for _, both := range []string{
		"| `logsumexp` | 2.00 | 3.00 (torch) | 3.00 (torch) | 1.50x | 2x | MISSED | 1.00 (scipy) |\n",
		"### Missed: Cliffs\n\n| Workload | float32 | float64 |\n| --- | --- | --- |\n| `logsumexp` | degree 32: 6.00x |  |\n",
	} {
		assert.Contains(t, terminal, both)
		assert.Contains(t, page, both)
	}
	for _, want := range []string{
		"| Cores | 2 |\n",
		"| `logsumexp` | 2.00 | 25% | 3.00 (torch) | 1.50x | 1.00 (scipy) * | 0.500x |\n",
		"| Degree, float32 | 16 | 32 |\n| --- | --: | --: |\n| `logsumexp` | 0.500 | 3.00 |\n",
		"| `logsumexp` | 1000 / - | 100 / - | 99 / - |  |  |  |  |\n",
		"| A file | 1000 | 2000 | 500 | 50.0 |\n",
	} {
		assert.Contains(t, page, want)
	}
	for _, name := range []string{"benchmarks-leads.png", "benchmarks-sweeps.png"} {
		assert.Contains(t, page, "("+name+")")
		picture, err := os.ReadFile(name)
		require.NoError(t, err)
		_, err = png.DecodeConfig(strings.NewReader(string(picture)))
		assert.NoError(t, err, name)
	}
}

func TestWithoutPeersNothingIsClaimed(t *testing.T) {
	terminal, page := written(t, lines(`"ns_per_item":2`))
	assert.NotContains(t, terminal, "met")
	assert.NotContains(t, page, ".png")
}
