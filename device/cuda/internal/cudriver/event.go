//go:build cuda && linux && cgo

package cudriver

import (
	"time"

	"gorgonia.org/cu"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

func (c *gpuContext) NewEvent(timed bool) (driver.Event, error) {
	flags := cu.BlockingSyncEvent
	if !timed {
		flags |= cu.DisableTiming // which makes it cheaper to follow
	}
	event, err := get(c, "cuEventCreate", func() (cu.Event, error) { return cu.MakeEvent(flags) })
	return fromCu[driver.Event](event), err
}

func (c *gpuContext) DestroyEvent(e driver.Event) error {
	event := toCu[cu.Event](e)
	return c.do("cuEventDestroy", func() error { return cu.DestroyEvent(&event) })
}

func (c *gpuContext) Record(e driver.Event, s driver.Stream) error {
	return c.do("cuEventRecord", func() error { return toCu[cu.Event](e).Record(toCu[cu.Stream](s)) })
}

func (c *gpuContext) Follow(s driver.Stream, e driver.Event) error {
	return c.do("cuStreamWaitEvent", func() error { return toCu[cu.Stream](s).Wait(toCu[cu.Event](e), 0) })
}

func (c *gpuContext) Await(e driver.Event) error {
	return c.do("cuEventSynchronize", toCu[cu.Event](e).Synchronize)
}

func (c *gpuContext) Elapsed(start, end driver.Event) (time.Duration, error) {
	milliseconds, err := get(c, "cuEventElapsedTime", func() (float64, error) {
		return toCu[cu.Event](start).Elapsed(toCu[cu.Event](end))
	})
	return time.Duration(milliseconds * float64(time.Millisecond)), err
}
