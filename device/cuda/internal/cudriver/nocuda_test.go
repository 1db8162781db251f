//go:build !(cuda && linux && cgo)

package cudriver

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

func TestPlainBuildSaysWhyItHasNoGPU(t *testing.T) {
	_, countErr := New().Count()
	_, openErr := New().Open(0)
	for _, err := range []error{countErr, openErr} {
		require.NotErrorIs(t, err, driver.NoDevice, "it never looked for one")
		require.ErrorContains(t, err, "built without `-tags cuda`")
	}
}
