//go:build cuda && linux && cgo

package cudriver

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

func assertNoGPU(t *testing.T, want driver.Result, why string) {
	t.Helper()
	count, err := New().Count()
	assert.Zero(t, count)
	assertFails(t, err, want, why)
	assertFails(t, errorOf(New().Open(0)), want, why)
}

func TestDriverIsNotALinkDependency(t *testing.T) {
	self, err := elf.Open("/proc/self/exe")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, self.Close()) })
	libraries, err := self.ImportedLibraries()
	require.NoError(t, err)
	assert.Contains(t, libraries, "libc.so.6")
	assert.NotContains(t, libraries, "libcuda.so.1")
}

func TestStartsWithNoDriver(t *testing.T) {
	inChild(t, []string{"LD_LIBRARY_PATH="}, func() {
		if errorOf(New().Count()) == nil || driverIsMapped(t) {
			t.Skip("this machine has an NVIDIA driver, which cannot be hidden")
		}
		assertNoGPU(t, driver.NoDevice, "libcuda.so.1: cannot open shared object file")
		assert.Equal(t, cu.NotInitialized, errorOf(cu.NumDevices()))
	})
}

func driverIsMapped(t *testing.T) bool {
	t.Helper()
	mappings, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	return bytes.Contains(mappings, []byte("/libcuda.so"))
}

// The loader stops at a broken library, so this holds where a driver is installed too.
func TestStartsWithABrokenDriver(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "libcuda.so.1"), nil, 0o600))
	inChild(t, []string{"LD_LIBRARY_PATH=" + dir}, func() {
		assertNoGPU(t, driver.NoDevice, "libcuda.so.1: file too short")
	})
}

func TestStartsWithNoDevice(t *testing.T) {
	if !isChild() {
		requireGPU(t)
	}
	inChild(t, []string{"CUDA_VISIBLE_DEVICES=-1", "DISTKERN_STANDIN_FAIL=cuInit:100"}, func() {
		assertNoGPU(t, driver.NoDevice, "cuInit")
	})
}
