//go:build cuda && linux && cgo

package cudriver

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

// onStandIn is inChild for a test that a real driver cannot run.
func onStandIn(t *testing.T, env []string, body func()) string {
	t.Helper()
	if !isChild() {
		if name := open(t).Info().Name; name != "PTX simulator" {
			t.Skipf("needs the stand-in driver, not a real %s", name)
		}
	}
	return inChild(t, env, body)
}

func TestCountSaysWhyThereIsNoGPU(t *testing.T) {
	for _, c := range []struct {
		name, env string
		want      driver.Result
		why       string
	}{
		{"stub", "DISTKERN_STANDIN_FAIL=cuInit:34", driver.StubLibrary, "cuInit"},
		{"count fails", "DISTKERN_STANDIN_FAIL=cuMemAlloc:2,cuDeviceGetCount:803", driver.SystemDriverMismatch, "cuDeviceGetCount"},
		{"zero devices", "DISTKERN_STANDIN_DEVICES=0", driver.NoDevice, "zero devices"},
		{"bad failure setting", "DISTKERN_STANDIN_FAIL=cuInit", driver.InvalidValue, "cuInit"},
		{"bad memory setting", "DISTKERN_STANDIN_MEMORY=1GB", driver.InvalidValue, "cuInit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			onStandIn(t, []string{c.env}, func() { assertNoGPU(t, c.want, c.why) })
		})
	}
}

func TestOpenNamesTheCallThatFailed(t *testing.T) {
	for _, call := range []string{"cuDeviceGet", "cuDeviceGetName", "cuDeviceTotalMem", "cuDeviceGetAttribute", "cuDevicePrimaryCtxRetain"} {
		t.Run(call, func(t *testing.T) {
			onStandIn(t, []string{"DISTKERN_STANDIN_FAIL=" + call + ":46"}, func() {
				assertFails(t, errorOf(New().Open(0)), driver.DeviceUnavailable, call+":")
			})
		})
	}
}

func TestCleanupWorksAfterInjectedFailures(t *testing.T) {
	output := onStandIn(t, []string{"DISTKERN_STANDIN_FAIL=cuModuleLoadDataEx:222,cuStreamSynchronize:999"}, func() {
		gpu := open(t)
		assertFails(t, errorOf(gpu.Load(affinePTX)), driver.UnsupportedPTXVersion, "cuModuleLoadDataEx")
		stream := newStream(t, gpu)
		require.NoError(t, gpu.Fill(keep(t, gpu.Alloc, 1, gpu.Free), 0, 1, stream))
		assertFails(t, gpu.Synchronize(stream), driver.Unknown, "cuStreamSynchronize")
	})
	assert.NotContains(t, output, "stand-in libcuda:")
}

func TestEachGPUHasItsOwnMemory(t *testing.T) {
	onStandIn(t, []string{"DISTKERN_STANDIN_DEVICES=2", "DISTKERN_STANDIN_MEMORY=4096"}, func() {
		for ordinal := range 2 {
			gpu := keep(t, New().Open, ordinal, driver.Context.Close)
			assert.EqualValues(t, 4096, gpu.Info().Memory)
			keep(t, gpu.Alloc, 4096, gpu.Free)
			assertFails(t, errorOf(gpu.Alloc(1)), driver.OutOfMemory, "cuMemAlloc")
		}
	})
}

func TestStandInPrintsViolations(t *testing.T) {
	output := onStandIn(t, nil, func() {
		gpu, err := New().Open(0)
		require.NoError(t, err)
		stream, err := gpu.NewStream()
		require.NoError(t, err)
		p, err := gpu.Alloc(8)
		require.NoError(t, err)

		assert.Error(t, gpu.Upload(p, make([]byte, 8), stream))
		assert.NoError(t, gpu.Free(p))
		assert.Error(t, gpu.Free(p))
		assert.Error(t, gpu.Close())
	})
	assert.Regexp(t, "cuMemcpyHtoDAsync: .*did not come from AllocHost.*\n"+
		"stand-in libcuda: cuMemFree: .*already free.*\n"+
		"stand-in libcuda: cuDevicePrimaryCtxRelease: .*leaked", output)
}

func TestStandInKeepsAContextStackPerThread(t *testing.T) {
	output := onStandIn(t, nil, func() {
		gpu := open(t).(*gpuContext)
		require.NoError(t, gpu.do("the test", func() error {
			elsewhere := make(chan error)
			go func() { elsewhere <- errorOf(cu.MemAlloc(1)) }()
			assert.Equal(t, cu.InvalidContext, <-elsewhere)
			assert.Equal(t, cu.InvalidContext, gpu.device.ReleasePrimaryCtx())
			return nil
		}))
	})
	assert.Contains(t, output, "cuMemAlloc: this thread has no current context")
	assert.Contains(t, output, "has not popped the context")
}

// The stand-in brings a second Go runtime, which must leave SIGURG to this one:
// only that signal can stop the spinning goroutine for the collector.
func TestStandInLeavesPreemptionAlone(t *testing.T) {
	onStandIn(t, []string{"GOMAXPROCS=4"}, func() {
		spinning := make(chan struct{})
		go func() {
			close(spinning)
			for { //nolint:staticcheck // spins until the child exits
			}
		}()
		<-spinning
		var loaded atomic.Bool
		go func() {
			for !loaded.Load() {
				runtime.GC()
			}
		}()
		gpu := open(t)
		loaded.Store(true)
		for range 5 {
			newStream(t, gpu)
			runtime.GC()
		}
	})
}
