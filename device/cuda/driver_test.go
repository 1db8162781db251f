//go:build cuda

package cuda_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/internal/conformance/conformancetest"
)

// This needs a GPU or the stand-in; `make test-cuda` sees to that.
func TestDriverConforms(t *testing.T) {
	dev, err := device.Open("cuda")
	require.NoError(t, err)
	t.Log(dev.Description())
	conformancetest.Run(t, dev)
	require.NoError(t, dev.Close())
}
