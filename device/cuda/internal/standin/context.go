//go:build standin && linux && cgo

package main

// #include <cuda.h>
import "C"

import (
	"slices"
	"syscall"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

// stacks holds each OS thread's contexts, the current one last. A call from C
// stays on the caller's thread, so Gettid identifies it.
var stacks = map[int][]*gpu{}

// inContext runs an entry point on the GPU whose context is current.
func inContext(name string, body func(*gpu) error) C.CUresult {
	return serve(name, func() error {
		g, err := current()
		if err != nil {
			return err
		}
		// The simulator knows how to fail a call and leave its caller able to clean up.
		state.simulator.Fail(func(string) error { return state.failures[name] })
		defer state.simulator.Fail(nil)
		return body(g)
	})
}

func current() (*gpu, error) {
	stack := stacks[syscall.Gettid()]
	if len(stack) == 0 {
		return nil, violate(driver.InvalidContext, "this thread has no current context")
	}
	return stack[len(stack)-1], nil
}

//export cuDevicePrimaryCtxRetain
func cuDevicePrimaryCtxRetain(context *C.CUcontext, device C.CUdevice) C.CUresult {
	return onDevice("cuDevicePrimaryCtxRetain", device, func(g *gpu) error {
		*context = toC[C.CUcontext](g.handle())
		return g.retain()
	})
}

//export cuDevicePrimaryCtxRelease_v2
func cuDevicePrimaryCtxRelease_v2(device C.CUdevice) C.CUresult {
	return onDevice("cuDevicePrimaryCtxRelease", device, func(g *gpu) error {
		for thread, stack := range stacks {
			if g.references == 1 && slices.Contains(stack, g) {
				return violate(driver.InvalidContext, "thread %d has not popped the context", thread)
			}
		}
		return g.release()
	})
}

//export cuCtxPushCurrent_v2
func cuCtxPushCurrent_v2(context C.CUcontext) C.CUresult {
	return enter("cuCtxPushCurrent", func() error {
		for _, g := range state.gpus {
			if g.references > 0 && g.handle() == fromC[uintptr](context) {
				thread := syscall.Gettid()
				stacks[thread] = append(stacks[thread], g)
				return nil
			}
		}
		return violate(driver.InvalidContext, "the context is not retained")
	})
}

//export cuCtxPopCurrent_v2
func cuCtxPopCurrent_v2(context *C.CUcontext) C.CUresult {
	return enter("cuCtxPopCurrent", func() error {
		g, err := current()
		if err != nil {
			return err
		}
		thread := syscall.Gettid()
		stacks[thread] = stacks[thread][:len(stacks[thread])-1]
		if context != nil {
			*context = toC[C.CUcontext](g.handle())
		}
		return nil
	})
}
