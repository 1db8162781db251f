//go:build cuda && linux && cgo

package cuda_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device/cuda/internal/cudriver"
	"github.com/distkern/distkern/device/cuda/internal/simdriver"
	"github.com/distkern/distkern/device/cuda/internal/standin/remote"
)

func newMachine(t *testing.T, config simdriver.Config) (m machine, discard func()) {
	t.Helper()
	standIn, err := remote.Replace(cudriver.New(), config)
	if err != nil && !strings.Contains(os.Getenv("DISTKERN_REQUIRE"), "standin") {
		t.Skipf("needs the stand-in driver on LD_LIBRARY_PATH: %v", err)
	}
	require.NoError(t, err)
	return standIn, standIn.Restore
}
