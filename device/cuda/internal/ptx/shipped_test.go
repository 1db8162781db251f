package ptx

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryShippedKernelDecodes(t *testing.T) {
	files, err := filepath.Glob("../../../../kernels/cuda/*.ptx")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		module, err := Parse(string(text))
		require.NoError(t, err, file)
		require.NotEmpty(t, module.Kernels(), file)
		for _, name := range module.Kernels() {
			_, err := module.Kernel(name)
			assert.NoError(t, err, file)
		}
	}
}
