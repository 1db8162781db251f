//go:build !(cuda && linux && cgo)

package cuda_test

import (
	"testing"

	"github.com/distkern/distkern/device/cuda/internal/simdriver"
)

func newMachine(_ *testing.T, config simdriver.Config) (m machine, discard func()) {
	return simdriver.New(config), func() {}
}
