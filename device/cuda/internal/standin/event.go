//go:build standin && linux && cgo

package main

// #include <cuda.h>
import "C"

import (
	"time"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

//export cuEventCreate
func cuEventCreate(event *C.CUevent, flags C.uint) C.CUresult {
	return inContext("cuEventCreate", func(g *gpu) error {
		if flags&^C.CU_EVENT_DISABLE_TIMING != C.CU_EVENT_BLOCKING_SYNC {
			return violate(driver.NotSupported, "only events whose waiters sleep are simulated")
		}
		created, err := g.NewEvent(flags&C.CU_EVENT_DISABLE_TIMING == 0)
		*event = toC[C.CUevent](created)
		return err
	})
}

//export cuEventDestroy_v2
func cuEventDestroy_v2(event C.CUevent) C.CUresult {
	return inContext("cuEventDestroy", func(g *gpu) error { return g.DestroyEvent(fromC[driver.Event](event)) })
}

//export cuEventRecord
func cuEventRecord(event C.CUevent, stream C.CUstream) C.CUresult {
	return inContext("cuEventRecord", func(g *gpu) error {
		return g.Record(fromC[driver.Event](event), fromC[driver.Stream](stream))
	})
}

//export cuStreamWaitEvent
func cuStreamWaitEvent(stream C.CUstream, event C.CUevent, flags C.uint) C.CUresult {
	return inContext("cuStreamWaitEvent", func(g *gpu) error {
		if flags != 0 {
			return violate(driver.NotSupported, "flags %#x are not simulated", flags)
		}
		return g.Follow(fromC[driver.Stream](stream), fromC[driver.Event](event))
	})
}

//export cuEventSynchronize
func cuEventSynchronize(event C.CUevent) C.CUresult {
	return inContext("cuEventSynchronize", func(g *gpu) error { return g.Await(fromC[driver.Event](event)) })
}

//export cuEventElapsedTime
func cuEventElapsedTime(milliseconds *C.float, start, end C.CUevent) C.CUresult {
	return inContext("cuEventElapsedTime", func(g *gpu) error {
		elapsed, err := g.Elapsed(fromC[driver.Event](start), fromC[driver.Event](end))
		*milliseconds = C.float(float64(elapsed) / float64(time.Millisecond))
		return err
	})
}
