//go:build cuda && linux && cgo

package cudriver

import (
	"unsafe"

	"gorgonia.org/cu"
)

// A cuHandle is a struct that hides one of the driver's opaque pointers. The
// collector never follows those, so they can travel as integers.
type cuHandle interface {
	cu.Stream | cu.Event | cu.Module | cu.Function
}

// These stop compiling if cu changes the size of a handle.
var _, _, _, _ [unsafe.Sizeof(uintptr(0))]byte = [unsafe.Sizeof(cu.Stream{})]byte{}, [unsafe.Sizeof(cu.Event{})]byte{},
	[unsafe.Sizeof(cu.Module{})]byte{}, [unsafe.Sizeof(cu.Function{})]byte{}

func fromCu[H ~uintptr, C cuHandle](handle C) H { return *(*H)(unsafe.Pointer(&handle)) }

func toCu[C cuHandle, H ~uintptr](handle H) C { return *(*C)(unsafe.Pointer(&handle)) }
