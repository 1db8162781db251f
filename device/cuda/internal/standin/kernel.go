//go:build standin && linux && cgo

package main

/*
#include <cuda.h>
typedef const void const_void; // Go has no other way to say const
typedef const char const_char;
*/
import "C"

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

//export cuModuleLoadDataEx
func cuModuleLoadDataEx(module *C.CUmodule, image *C.const_void, count C.uint, options *C.CUjit_option, values *unsafe.Pointer) C.CUresult {
	return inContext("cuModuleLoadDataEx", func(g *gpu) error {
		log, err := errorLog(unsafe.Slice(options, count), unsafe.Slice(values, count))
		if err != nil {
			return err
		}
		loaded, err := g.Load(C.GoString((*C.char)(unsafe.Pointer(image))))
		*module = toC[C.CUmodule](loaded)
		if errors.Is(err, driver.InvalidPTX) {
			writeString(log, err.Error())
		}
		return err
	})
}

// errorLog finds the log's buffer among the JIT options.
func errorLog(options []C.CUjit_option, values []unsafe.Pointer) ([]byte, error) {
	var buffer unsafe.Pointer
	var size uint32
	for i, option := range options {
		switch option {
		case C.CU_JIT_ERROR_LOG_BUFFER:
			buffer = values[i]
		case C.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
			size = *(*uint32)(unsafe.Pointer(&values[i])) // a number in a pointer's place
		default:
			return nil, violate(driver.NotSupported, "JIT option %d is not simulated", option)
		}
	}
	return bytesAt(buffer, int(size)), nil
}

//export cuModuleUnload
func cuModuleUnload(module C.CUmodule) C.CUresult {
	return inContext("cuModuleUnload", func(g *gpu) error { return g.Unload(fromC[driver.Module](module)) })
}

//export cuModuleGetFunction
func cuModuleGetFunction(function *C.CUfunction, module C.CUmodule, name *C.const_char) C.CUresult {
	return inContext("cuModuleGetFunction", func(g *gpu) error {
		found, err := g.Function(fromC[driver.Module](module), C.GoString(name))
		*function = toC[C.CUfunction](found)
		return err
	})
}

//export cuLaunchKernel
func cuLaunchKernel(function C.CUfunction, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes C.uint,
	stream C.CUstream, params, extra *unsafe.Pointer,
) C.CUresult {
	return inContext("cuLaunchKernel", func(g *gpu) error {
		if extra != nil {
			return violate(driver.NotSupported, "parameters in extra are not simulated")
		}
		f := fromC[driver.Function](function)
		args, err := g.readArgs(f, params)
		if err != nil {
			return err
		}
		grid := driver.Dim{X: int(gridX), Y: int(gridY), Z: int(gridZ)}
		block := driver.Dim{X: int(blockX), Y: int(blockY), Z: int(blockZ)}
		return g.Launch(f, grid, block, int(sharedBytes), fromC[driver.Stream](stream), args)
	})
}

// readArgs reads as many parameters as the kernel declares. Like a real driver,
// it cannot know how many the caller supplied.
func (g *gpu) readArgs(f driver.Function, params *unsafe.Pointer) ([]uint64, error) {
	sizes, err := g.ParamSizes(f)
	if err != nil {
		return nil, err
	}
	if params == nil && len(sizes) > 0 {
		return nil, violate(driver.InvalidValue, "the kernel has %d parameters and was given none", len(sizes))
	}
	args := make([]uint64, len(sizes))
	for i, param := range unsafe.Slice(params, len(sizes)) {
		var word [8]byte
		copy(word[:], bytesAt(param, sizes[i]))
		args[i] = binary.LittleEndian.Uint64(word[:])
	}
	return args, nil
}
