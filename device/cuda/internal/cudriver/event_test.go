//go:build cuda && linux && cgo

package cudriver

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

func TestEventsOrderStreamsAndTimeThem(t *testing.T) {
	gpu := open(t)
	first, second := newStream(t, gpu), newStream(t, gpu)
	start, end := keep(t, gpu.NewEvent, true, gpu.DestroyEvent), keep(t, gpu.NewEvent, true, gpu.DestroyEvent)
	filled := keep(t, gpu.NewEvent, false, gpu.DestroyEvent)
	device, host := keep(t, gpu.Alloc, 4, gpu.Free), keep(t, gpu.AllocHost, 4, gpu.FreeHost)

	const pause = 2 * time.Millisecond
	began := time.Now()
	require.NoError(t, errors.Join(gpu.Record(start, first), gpu.Await(start)))
	time.Sleep(pause)
	require.NoError(t, errors.Join(
		gpu.Fill(device, 'x', 2, first), gpu.Record(filled, first),
		gpu.Follow(0, filled), gpu.Record(filled, 0), gpu.Follow(second, filled),
		gpu.Copy(device+2, device, 2, second), gpu.Download(host, device, second),
		gpu.Record(end, second), gpu.Await(end),
	))
	assert.Equal(t, "xxxx", string(host))

	elapsed, err := gpu.Elapsed(start, end)
	require.NoError(t, err)
	assert.Greater(t, elapsed, pause/2)
	assert.Less(t, elapsed, 2*time.Since(began))
	assertFails(t, errorOf(gpu.Elapsed(start, filled)), driver.InvalidHandle, "cuEventElapsedTime")
}

func TestExtent(t *testing.T) {
	gpu := open(t)
	const bytes = 2 << 20 // a real driver may round a smaller allocation up
	extent, err := gpu.Extent(keep(t, gpu.Alloc, bytes, gpu.Free) + 24)
	require.NoError(t, err)
	assert.Equal(t, bytes-24, extent)

	host := keep(t, gpu.AllocHost, 8, gpu.FreeHost)
	for _, p := range []driver.Ptr{0, driver.Ptr(uintptr(address(host)))} {
		assertFails(t, errorOf(gpu.Extent(p)), driver.InvalidValue, "cuPointerGetAttribute")
	}
}
