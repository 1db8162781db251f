//go:build cuda && linux && cgo

package cudriver

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

const (
	jitLogBytes = 16 << 10
	usualArgs   = 32 // a launch with no more arguments than this lists them on the stack
)

func (c *gpuContext) Load(ptx string) (driver.Module, error) {
	// cu hands the driver the log's address as an integer, which cgo cannot see.
	log := make([]byte, jitLogBytes)
	var pinner runtime.Pinner
	pinner.Pin(&log[0])
	defer pinner.Unpin()

	module, err := get(c, "cuModuleLoadDataEx", func() (cu.Module, error) {
		return cu.LoadDataEx(ptx, &cu.JITErrorLogBuffer{Buffer: log})
	})
	if text, _, _ := bytes.Cut(log, []byte{0}); err != nil && len(text) > 0 {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(text))
	}
	return fromCu[driver.Module](module), err
}

func (c *gpuContext) Unload(m driver.Module) error {
	return c.do("cuModuleUnload", toCu[cu.Module](m).Unload)
}

func (c *gpuContext) Function(m driver.Module, name string) (driver.Function, error) {
	function, err := get(c, "cuModuleGetFunction("+name+")", func() (cu.Function, error) {
		return toCu[cu.Module](m).Function(name)
	})
	return fromCu[driver.Function](function), err
}

func (c *gpuContext) Launch(f driver.Function, grid, block driver.Dim, sharedBytes int, s driver.Stream, args []uint64) error {
	return c.do("cuLaunchKernel", func() error {
		// cu would keep the low 32 bits, and launch something else.
		for _, size := range [...]int{grid.X, grid.Y, grid.Z, block.X, block.Y, block.Z, sharedBytes} {
			if size < 0 || size > math.MaxUint32 {
				return fmt.Errorf("grid %v, block %v, %d shared bytes: %d is out of range: %w",
					grid, block, sharedBytes, size, driver.InvalidValue)
			}
		}
		// A narrower parameter reads the first bytes of its word: the low ones.
		params := make([]unsafe.Pointer, 0, usualArgs)
		for i := range args {
			params = append(params, unsafe.Pointer(&args[i]))
		}
		return toCu[cu.Function](f).Launch(grid.X, grid.Y, grid.Z, block.X, block.Y, block.Z,
			sharedBytes, toCu[cu.Stream](s), params)
	})
}
