//go:build cuda && linux && cgo

package remote

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stddef.h>

static void *find_control(void) {
	void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
	return library ? dlsym(library, "distkern_standin_control") : NULL;
}

static void call_control(void *control, void *request, void *answer, size_t size) {
	((void (*)(char *, void *, size_t))control)(request, answer, size);
}
*/
import "C"

import (
	"bytes"
	"encoding/json"
	"errors"
	"unsafe"

	"github.com/distkern/distkern/device/cuda/internal/driver"
	"github.com/distkern/distkern/device/cuda/internal/simdriver"
)

// A Machine is a driver on the stand-in, with the test methods of a [simdriver.Driver].
type Machine struct {
	driver.Driver
	control unsafe.Pointer
}

// Replace gives the stand-in behind d a new machine, until Restore. Nothing that
// was opened earlier may be used meanwhile.
func Replace(d driver.Driver, config simdriver.Config) (*Machine, error) {
	if _, err := d.Count(); err != nil {
		return nil, err
	}
	m := &Machine{d, C.find_control()}
	if m.control == nil {
		return nil, errors.New("libcuda.so.1 is not the stand-in")
	}
	m.ask(Request{Replace: &config})
	return m, nil
}

// Restore undoes Replace.
func (m *Machine) Restore() { m.ask(Request{Restore: true}) }

// FailCall is [simdriver.Driver.FailCall]. Calls that the simulator never sees, such
// as pushing a context, do not count.
func (m *Machine) FailCall(n int, result driver.Result) { m.ask(Request{Call: n, Result: result}) }

// FailedCall is [simdriver.Driver.FailedCall].
func (m *Machine) FailedCall() string { return m.ask(Request{}).FailedCall }

// Retained is [simdriver.Driver.Retained].
func (m *Machine) Retained() int { return m.ask(Request{}).Retained }

// Stats is [simdriver.Driver.Stats].
func (m *Machine) Stats() simdriver.Stats { return m.ask(Request{}).Stats }

// Violations returns the first misuse, of the simulator or the stand-in. All go to standard error.
func (m *Machine) Violations() error {
	if text := m.ask(Request{}).Violations; text != "" {
		return errors.New(text)
	}
	return nil
}

func (m *Machine) ask(request Request) (report Report) {
	text, err := json.Marshal(request)
	if err == nil {
		text = append(text, 0)
		answer := make([]byte, 8<<10)
		C.call_control(m.control, unsafe.Pointer(&text[0]), unsafe.Pointer(&answer[0]), C.size_t(len(answer)))
		err = json.Unmarshal(bytes.TrimRight(answer, "\x00"), &report)
	}
	if err != nil {
		panic(err) // both ends are ours
	}
	return report
}
