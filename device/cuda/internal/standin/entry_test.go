//go:build standin && linux && cgo

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

// The forwarders always call cuInit first, so only a direct call can test this.
// Everything else is tested through the built library, in package cudriver.
func TestInitComesFirst(t *testing.T) {
	assert.EqualValues(t, driver.NotInitialized, cuMemFree_v2(0))

	assert.EqualValues(t, driver.InvalidValue, cuInit(1))
	t.Setenv("DISTKERN_STANDIN_FAIL", "cuInit:100")
	assert.EqualValues(t, driver.NoDevice, cuInit(0))
	assert.EqualValues(t, driver.NotInitialized, cuMemFree_v2(0))

	t.Setenv("DISTKERN_STANDIN_FAIL", "")
	assert.Zero(t, cuInit(0))
	t.Cleanup(func() { state.simulator = nil })
	assert.EqualValues(t, driver.InvalidContext, cuMemFree_v2(0))
}
