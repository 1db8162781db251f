//go:build standin && linux && cgo

package main

// #include <cuda.h>
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/distkern/distkern/device/cuda/internal/driver"
	"github.com/distkern/distkern/device/cuda/internal/simdriver"
)

// state is the whole driver. Calls take turns, so that a violation is laid to the
// call that caused it.
var state struct {
	sync.Mutex
	settings
	machine
}

//export cuInit
func cuInit(flags C.uint) C.CUresult {
	state.Lock()
	defer state.Unlock()
	return report("cuInit", initialise(flags))
}

func initialise(flags C.uint) (err error) {
	if flags != 0 {
		return violate(driver.InvalidValue, "the flags must be 0")
	}
	if state.simulator != nil {
		return nil
	}
	if state.settings, err = readSettings(); err != nil {
		return violate(driver.InvalidValue, "%v", err)
	}
	if failure := state.failures["cuInit"]; failure != nil {
		return failure
	}
	state.machine, err = newMachine(simdriver.Config{Devices: state.devices, Memory: int64(state.memory)})
	return err
}

// serve runs the body of any entry point but cuInit.
func serve(name string, body func() error) C.CUresult {
	state.Lock()
	defer state.Unlock()
	if state.simulator == nil {
		return report(name, violate(driver.NotInitialized, "cuInit has not succeeded"))
	}
	err := body()
	return report(name, errors.Join(err, newViolations()))
}

// enter runs an entry point that needs no current context.
func enter(name string, body func() error) C.CUresult {
	return serve(name, func() error {
		if failure := state.failures[name]; failure != nil {
			return failure
		}
		return body()
	})
}

// A violation is a misuse of the driver, which a real one may let pass.
type violation struct{ error }

func (v violation) Unwrap() error { return v.error }

func violate(result driver.Result, format string, args ...any) error {
	return violation{fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), result)}
}

// newViolations returns those that the simulator has seen since it was last asked.
func newViolations() error {
	joined, ok := state.simulator.Violations().(interface{ Unwrap() []error })
	if !ok || len(joined.Unwrap()) == state.reported {
		return nil
	}
	fresh := joined.Unwrap()[state.reported:]
	state.reported += len(fresh)
	return violation{errors.Join(fresh...)}
}

// report prints the violation in err, if there is one, and returns err's code.
func report(name string, err error) C.CUresult {
	if err == nil {
		return C.CUDA_SUCCESS
	}
	if v, ok := errors.AsType[violation](err); ok {
		line := fmt.Sprintf("stand-in libcuda: %s: %v\n", name, v)
		fmt.Fprint(os.Stderr, line)
		state.firstViolation = cmp.Or(state.firstViolation, fmt.Sprintf("%.1000s", line))
	}
	if result, ok := errors.AsType[driver.Result](err); ok {
		return C.CUresult(result)
	}
	return C.CUDA_ERROR_UNKNOWN
}
