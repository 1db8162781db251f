// Package cudriver implements [driver.Driver] with gorgonia.org/cu.
//
// That takes the cuda build tag, Linux, cgo and cuda.h:
//
//	CGO_CFLAGS="-O2 -I$PWD/device/cuda/compat -I$CUDA_INCLUDE" go build -tags cuda ./...
//
// The binary starts with or without a driver. In any other build the package is
// pure Go and finds no GPU.
package cudriver

import "github.com/distkern/distkern/device/cuda/internal/driver"

// New returns the machine's CUDA driver, which is not loaded until it is used.
func New() driver.Driver { return cuDriver{} }

// cuDriver implements [driver.Driver], with methods that depend on the build.
type cuDriver struct{}
