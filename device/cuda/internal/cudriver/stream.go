//go:build cuda && linux && cgo

package cudriver

import (
	"gorgonia.org/cu"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

func (c *gpuContext) NewStream() (driver.Stream, error) {
	stream, err := get(c, "cuStreamCreate", func() (cu.Stream, error) { return cu.MakeStream(cu.NonBlocking) })
	return fromCu[driver.Stream](stream), err
}

func (c *gpuContext) DestroyStream(s driver.Stream) error {
	stream := toCu[cu.Stream](s)
	return c.do("cuStreamDestroy", stream.Destroy)
}

func (c *gpuContext) Synchronize(s driver.Stream) error {
	return c.do("cuStreamSynchronize", toCu[cu.Stream](s).Synchronize)
}
