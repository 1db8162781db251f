//go:build standin && linux && cgo

package main

// #include <cuda.h>
import "C"

import "unsafe"

// A handle is a number in the guise of a pointer to an incomplete type, which
// the collector never follows.
type handle interface {
	C.CUcontext | C.CUstream | C.CUevent | C.CUmodule | C.CUfunction
}

func toC[H handle, N ~uintptr](number N) H { return *(*H)(unsafe.Pointer(&number)) }

func fromC[N ~uintptr, H handle](h H) N { return *(*N)(unsafe.Pointer(&h)) }

// bytesAt views C memory. A null pointer is empty, which the simulator refuses.
func bytesAt(p unsafe.Pointer, size int) []byte {
	if p == nil || size < 0 {
		return nil
	}
	return unsafe.Slice((*byte)(p), size)
}

// writeString copies as much of text as fits, and a NUL.
func writeString(buffer []byte, text string) {
	if len(buffer) == 0 {
		return
	}
	length := copy(buffer[:len(buffer)-1], text)
	buffer[length] = 0
}
