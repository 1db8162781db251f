//go:build standin && linux && cgo

package main

// #include <cuda.h>
import "C"

import (
	"cmp"
	"encoding/json"
	"unsafe"

	"github.com/distkern/distkern/device/cuda/internal/standin/remote"
)

// setAside holds the machines that tests have replaced.
var setAside []machine

// distkern_standin_control answers a [remote.Request] with a [remote.Report], both in JSON.
//
//export distkern_standin_control
func distkern_standin_control(text *C.char, buffer unsafe.Pointer, size C.size_t) {
	state.Lock()
	defer state.Unlock()
	var request remote.Request
	check(json.Unmarshal([]byte(C.GoString(text)), &request))
	obey(request)
	answer, err := json.Marshal(remote.Report{
		Stats:      state.simulator.Stats(),
		Violations: state.firstViolation,
		Retained:   state.simulator.Retained(),
		FailedCall: state.simulator.FailedCall(),
	})
	check(err)
	writeString(bytesAt(buffer, int(size)), string(answer))
}

func obey(request remote.Request) {
	switch {
	case request.Replace != nil:
		request.Replace.Devices = cmp.Or(request.Replace.Devices, 1)
		fresh, err := newMachine(*request.Replace)
		check(err)
		setAside, state.machine = append(setAside, state.machine), fresh
	case request.Restore:
		last := len(setAside) - 1
		setAside, state.machine = setAside[:last], setAside[last]
	case request.Result != 0:
		state.simulator.FailCall(request.Call, request.Result)
	}
}

// check is for what only a mistake in package remote can cause.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
