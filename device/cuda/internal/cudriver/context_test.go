//go:build cuda && linux && cgo

package cudriver

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

func TestInfo(t *testing.T) {
	info := open(t).Info()
	t.Logf("GPU 0 is %+v", info)
	assert.NotEmpty(t, info.Name)
	assert.GreaterOrEqual(t, info.Major, 5)
	assert.Less(t, info.Minor, 10)
	assert.Positive(t, info.Multiprocessors)
	assert.Positive(t, info.Memory)
}

func TestUploadFillDownload(t *testing.T) {
	gpu := open(t)
	stream := newStream(t, gpu)
	device := keep(t, gpu.Alloc, 10, gpu.Free)
	in, out := keep(t, gpu.AllocHost, 10, gpu.FreeHost), keep(t, gpu.AllocHost, 10, gpu.FreeHost)
	copy(in, "0123456789")
	copy(out, "..........")

	require.NoError(t, gpu.Upload(device, in, stream))
	require.NoError(t, gpu.Fill(device+3, 'x', 3, stream))
	require.NoError(t, gpu.Download(out[2:9], device+1, stream))
	require.NoError(t, gpu.Synchronize(stream))
	assert.Equal(t, "..12xxx67.", string(out))
}

// An affineJob is a stream and buffers on which to run the kernel.
type affineJob struct {
	gpu    driver.Context
	stream driver.Stream
	host   []byte
	device driver.Ptr
}

func newAffineJob(t *testing.T, gpu driver.Context, words int) affineJob {
	t.Helper()
	return affineJob{gpu, newStream(t, gpu), keep(t, gpu.AllocHost, 4*words, gpu.FreeHost), keep(t, gpu.Alloc, 4*words, gpu.Free)}
}

// run sends 0, 1, 2... through the kernel and checks what comes back.
func (j affineJob) run(affine driver.Function, grid, block driver.Dim, scale, offset int) error {
	words := len(j.host) / 4
	for i := range words {
		binary.LittleEndian.PutUint32(j.host[4*i:], uint32(i))
	}
	args := []uint64{uint64(scale), uint64(j.device), uint64(offset), uint64(words)}
	if err := errors.Join(
		j.gpu.Upload(j.device, j.host, j.stream),
		j.gpu.Launch(affine, grid, block, 0, j.stream, args),
		j.gpu.Download(j.host, j.device, j.stream),
		j.gpu.Synchronize(j.stream),
	); err != nil {
		return err
	}
	for i := range words {
		if got, want := int(binary.LittleEndian.Uint32(j.host[4*i:])), i*scale+offset; got != want {
			return fmt.Errorf("word %d is %d, not %d", i, got, want)
		}
	}
	return nil
}

func TestLaunch(t *testing.T) {
	gpu := open(t)
	grid, block := driver.Dim{X: 2, Y: 3, Z: 4}, driver.Dim{X: 7, Y: 6, Z: 5}
	const threads = 2 * 3 * 4 * 7 * 6 * 5
	require.NoError(t, newAffineJob(t, gpu, threads-1).run(loadAffine(t, gpu), grid, block, 3, 1000))
}

func TestManyGoroutines(t *testing.T) {
	gpu := open(t)
	affine := loadAffine(t, gpu)
	var group sync.WaitGroup
	defer group.Wait()
	for id := range 32 {
		job := newAffineJob(t, gpu, 64)
		group.Go(func() {
			for round := range 50 {
				if !assert.NoError(t, job.run(affine, one, driver.Dim{X: 64, Y: 1, Z: 1}, id, round)) {
					return
				}
				runtime.Gosched() // to come back on another thread
			}
		})
	}
}

func TestCallsLeaveTheThreadAsItWas(t *testing.T) {
	gpu := open(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	newStream(t, gpu)
	require.Error(t, errorOf(gpu.Alloc(0)))
	assertFails(t, wrap("cuMemAlloc", errorOf(cu.MemAlloc(1))), driver.InvalidContext, "cuMemAlloc")
}

func TestCloseReleasesOnlyItsOwnReference(t *testing.T) {
	gpu := open(t)
	stream := newStream(t, gpu)
	other, err := New().Open(0)
	require.NoError(t, err)
	require.NoError(t, other.Close())

	assertFails(t, other.Close(), driver.InvalidContext, "cuDevicePrimaryCtxRelease")
	assertFails(t, other.Synchronize(stream), driver.InvalidContext, "cuStreamSynchronize")
	assert.NoError(t, gpu.Synchronize(stream))
}

func TestErrorsNameTheCall(t *testing.T) {
	gpu := open(t)
	stream := newStream(t, gpu)
	device := keep(t, gpu.Alloc, 1, gpu.Free)
	module := keep(t, gpu.Load, affinePTX, gpu.Unload)

	for _, ordinal := range []int{-1, 1000, 1 << 32} {
		assertFails(t, errorOf(New().Open(ordinal)), driver.InvalidDevice, "cuDeviceGet")
	}
	for _, bytes := range []int{0, -1} {
		assertFails(t, errorOf(gpu.Alloc(bytes)), driver.InvalidValue, "cuMemAlloc")
		assertFails(t, errorOf(gpu.AllocHost(bytes)), driver.InvalidValue, "cuMemHostAlloc")
	}
	assertFails(t, errorOf(gpu.Alloc(4*int(gpu.Info().Memory))), driver.OutOfMemory, "cuMemAlloc")
	assertFails(t, gpu.Fill(device, 0, -1, stream), driver.InvalidValue, "cuMemsetD8Async")
	assertFails(t, errorOf(gpu.Function(module, "absent")), driver.NotFound, "cuModuleGetFunction(absent)")
	assert.NoError(t, gpu.Synchronize(stream), "none of these is sticky")
}

func TestBadPTXCarriesTheJITLog(t *testing.T) {
	_, err := open(t).Load(strings.Replace(affinePTX, ".visible", "frobnicate", 1))
	assertFails(t, err, driver.InvalidPTX, "cuModuleLoadDataEx")
	require.ErrorContains(t, err, "frobnicate")
	assert.NotContains(t, err.Error(), "\x00")
}

func TestLaunchRefusesWhatCuWouldTruncate(t *testing.T) {
	gpu := open(t)
	stream, affine := newStream(t, gpu), loadAffine(t, gpu)
	for _, bad := range []int{1<<32 + 1, -1<<32 + 1} { // as 32 bits, both are a valid 1
		for i := range 7 {
			grid, block, shared := one, one, 0
			*[]*int{&grid.X, &grid.Y, &grid.Z, &block.X, &block.Y, &block.Z, &shared}[i] = bad
			err := gpu.Launch(affine, grid, block, shared, stream, make([]uint64, 4))
			assertFails(t, err, driver.InvalidValue, "cuLaunchKernel")
		}
	}
}

func TestKernelFaultIsReportedAndSticks(t *testing.T) {
	requireGPU(t)
	inChild(t, nil, func() {
		// Nothing can be released after a fault.
		gpu, err := New().Open(0)
		require.NoError(t, err)
		stream, err := gpu.NewStream()
		require.NoError(t, err)
		module, err := gpu.Load(affinePTX)
		require.NoError(t, err)
		affine, err := gpu.Function(module, "affine")
		require.NoError(t, err)

		const nullPointer = 0
		launchErr := gpu.Launch(affine, one, one, 0, stream, []uint64{1, nullPointer, 0, 1})
		require.ErrorIs(t, errors.Join(launchErr, gpu.Synchronize(stream)), driver.IllegalAddress)
		require.ErrorIs(t, errorOf(gpu.Alloc(1)), driver.IllegalAddress)
	})
}
