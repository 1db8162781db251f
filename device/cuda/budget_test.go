package cuda_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/device/cuda/internal/driver"
	"github.com/distkern/distkern/device/cuda/internal/simdriver"
	"github.com/distkern/distkern/dist"
)

func TestServiceSteadyLoopAllocatesNothing(t *testing.T) {
	onGPU(t, simdriver.Config{Memory: 4 << 20}, func(dev *device.Device, m machine) {
		round := func() (acquired [4]int) {
			for _, op := range operations {
				check((&job{dev: dev}).do(op, 10*fewElements))
				check((&job{dev: dev, resident: true}).do(op, 10*fewElements))
			}
			check((&job{dev: dev}).do(transfers, fewElements))
			try(dev.Time(func() error { return errors.Join(dev.After(0), dev.Before(0)) }))
			stats := m.Stats()
			return [...]int{stats.Allocations, stats.HostAllocations, stats.Events, stats.Loads}
		}
		warm, usage := round(), dev.Memory()
		for range 3 {
			assert.Equal(t, warm, round(), "device allocations, host allocations, events and modules")
			assert.Equal(t, usage, dev.Memory())
		}
	})
}

// A meter tracks the device memory that its context has from the driver.
type meter struct {
	driver.Context
	sizes      map[driver.Ptr]int
	held, peak int
}

func (m *meter) Alloc(bytes int) (driver.Ptr, error) {
	p, err := m.Context.Alloc(bytes)
	if err == nil {
		m.sizes[p], m.held = bytes, m.held+bytes
		m.peak = max(m.peak, m.held)
	}
	return p, err
}

func (m *meter) Free(p driver.Ptr) error {
	m.held -= m.sizes[p]
	return m.Context.Free(p)
}

func TestServiceMemoryLimitHolds(t *testing.T) {
	const limit = smallMemory
	onMachine(t, simdriver.Config{Memory: 64 * limit}, func(m machine) {
		gauge := &meter{sizes: map[driver.Ptr]int{}}
		dev := openGPU(interposer{m, func(c driver.Context) driver.Context {
			gauge.Context = c
			return gauge
		}}, 0)
		assert.Equal(t, 64*limit, dev.Memory().Limit)
		check(try(dist.Empty[float64](dev, limit)).Free())
		assert.GreaterOrEqual(t, dev.Memory().Pooled, 8*limit)

		require.NoError(t, dev.SetMemoryLimit(limit))
		gauge.peak = gauge.held
		_, err := dist.Empty[float64](dev, limit/8+1)
		assert.ErrorIs(t, err, device.ErrOutOfMemory)
		kept := try(dist.Empty[float64](dev, limit/8/4))
		for _, op := range operations {
			assert.NoError(t, verified(op, limit/8, false).on(dev), op.name)
			assert.NoError(t, verified(op, fewElements, true).on(dev), op.name)
		}
		assert.LessOrEqual(t, gauge.peak, limit)
		usage := dev.Memory()
		assert.Equal(t, gauge.held, usage.InUse+usage.Pooled)

		check(kept.Free())
		assert.LessOrEqual(t, dev.Memory().InUse, usage.InUse-limit/4)
		require.NoError(t, dev.Close())
	})
}

func TestServiceHostBatchesRunOnAFullCard(t *testing.T) {
	const memory = 64 * smallMemory
	for _, takenFirst := range []bool{true, false} {
		onMachine(t, simdriver.Config{Memory: memory}, func(m machine) {
			other, left := newNeighbour(m, 0), smallMemory
			defer other.leave()
			open := sync.OnceValue(func() *device.Device { return openGPU(m, 0) })
			if !takenFirst {
				left = open().Memory().InUse + neighbourBytes // so that not a byte is free
			}
			taken := try(other.Alloc(memory - left))
			for _, op := range operations {
				assert.NoError(t, verified(op, smallMemory/8, false).on(open()), "%s, taken first: %v", op.name, takenFirst)
			}
			assert.NoError(t, errors.Join(open().Close(), other.Free(taken)))
		})
	}
}

func TestServiceFreedMemoryKeepsItsValuesForQueuedWork(t *testing.T) {
	for _, eager := range eagerCalls {
		onGPU(t, simdriver.Config{Memory: smallMemory, Eager: eager}, func(dev *device.Device, m machine) {
			zeros := try(try(dist.Zeros[float64](1000)).To(dev))
			mean := try(dist.ContinuousBernoulli[float64]{Logits: zeros}.Mean(nil))
			before, address := m.Stats(), try(zeros.Pointer())
			check(zeros.Free())
			assert.Equal(t, before, m.Stats(), "Free waited")

			require.Equal(t, address, try(try(uniforms[float64](1000).To(dev)).Pointer()), "the memory was not reused")
			assert.Equal(t, slices.Repeat([]float64{0.5}, 1000), try(mean.Slice()), "with eager %q", eager)
		})
	}
}
