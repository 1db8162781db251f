//go:build cuda && linux && cgo

package cudriver

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"

	"gorgonia.org/cu"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

// A gpuContext implements [driver.Context] as one reference to a primary context.
type gpuContext struct {
	device  cu.Device
	primary cu.CUContext
	info    driver.Info
	closed  atomic.Bool
}

var errClosed = fmt.Errorf("the context is closed: %w", driver.InvalidContext)

func (c *gpuContext) Info() driver.Info { return c.info }

func (c *gpuContext) Close() error {
	const name = "cuDevicePrimaryCtxRelease"
	// A second release would take away someone else's reference.
	if c.closed.Swap(true) {
		return wrap(name, errClosed)
	}
	return wrap(name, c.device.ReleasePrimaryCtx())
}

// do makes the driver call of the given name with c current. The current context
// belongs to the OS thread, so the goroutine must not move; pushing and popping
// leaves the thread as other users of CUDA in the process had it.
func (c *gpuContext) do(name string, call func() error) error {
	if c.closed.Load() {
		return wrap(name, errClosed)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.PushCurrentCtx(c.primary); err != nil {
		return wrap("cuCtxPushCurrent", err)
	}
	err := call()
	_, popErr := cu.PopCurrentCtx()
	return cmp.Or(wrap(name, err), wrap("cuCtxPopCurrent", popErr))
}

// get is do for a call with a result.
func get[T any](c *gpuContext, name string, call func() (T, error)) (T, error) {
	var result T
	err := c.do(name, func() (err error) {
		result, err = call()
		return err
	})
	return result, err
}

// wrap names the call that failed, and turns cu's errors, which are integers of
// an unexported type, into a [driver.Result].
func wrap(name string, err error) error {
	if err == nil {
		return nil
	}
	if code := reflect.ValueOf(err); code.CanInt() {
		err = driver.Result(code.Int())
	}
	return fmt.Errorf("%s: %w", name, err)
}
