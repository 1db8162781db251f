//go:build standin && linux && cgo

// Standin is a libcuda.so.1 backed by the PTX simulator, on which the cu binding
// and any binary built with -tags cuda can run without a GPU. It is test
// equipment, and its timings mean nothing.
//
//	CGO_CFLAGS="-O2 -I$CUDA_INCLUDE" go build -tags standin -buildmode=c-shared \
//		-o bin/standin/libcuda.so.1 ./device/cuda/internal/standin
//	LD_LIBRARY_PATH=$PWD/bin/standin go test -tags cuda ./...
//
// The program that loads it may be built with -race; the library must not be.
//
// To package simdriver's checks it adds those that only a C driver needs: cuInit
// comes first, and a call needs a context on its own thread's stack. A violation,
// such as a leak when the last reference to a context is released, is printed on
// standard error and fails the call.
//
// cuInit reads the environment:
//
//	DISTKERN_STANDIN_DEVICES  the number of GPUs, which may be 0; 1 by default
//	DISTKERN_STANDIN_MEMORY   the bytes of memory on each
//	DISTKERN_STANDIN_FAIL     entry points that always fail, and their results,
//	                          as in cuMemAlloc:2,cuModuleLoadDataEx:222; after a sticky
//	                          result, such as 700, so does all other work
//
// Go tests can also change the machine while they run, through package remote.
//
// The exported functions carry the versioned names of cuda.h. cgo compiles their
// definitions after that header, so a wrong signature does not build.
package main

// #cgo LDFLAGS: -Wl,--wrap=sigaction
import "C"

func main() {}
