//go:build standin && linux && cgo

package main

// #include <cuda.h>
import "C"

import "github.com/distkern/distkern/device/cuda/internal/driver"

//export cuStreamCreate
func cuStreamCreate(stream *C.CUstream, flags C.uint) C.CUresult {
	return inContext("cuStreamCreate", func(g *gpu) error {
		if flags != C.CU_STREAM_NON_BLOCKING {
			return violate(driver.NotSupported, "only non-blocking streams are simulated")
		}
		created, err := g.NewStream()
		*stream = toC[C.CUstream](created)
		return err
	})
}

//export cuStreamDestroy_v2
func cuStreamDestroy_v2(stream C.CUstream) C.CUresult {
	return inContext("cuStreamDestroy", func(g *gpu) error { return g.DestroyStream(fromC[driver.Stream](stream)) })
}

//export cuStreamSynchronize
func cuStreamSynchronize(stream C.CUstream) C.CUresult {
	return inContext("cuStreamSynchronize", func(g *gpu) error { return g.Synchronize(fromC[driver.Stream](stream)) })
}
