// Package remote lets a test control the stand-in driver that its process has
// loaded, as it would a simulator of its own. A sticky fault then costs no process.
package remote

import (
	"github.com/distkern/distkern/device/cuda/internal/driver"
	"github.com/distkern/distkern/device/cuda/internal/simdriver"
)

// A Request asks for one thing, or only for a Report.
type Request struct {
	Replace *simdriver.Config // sets the machine aside for a new one
	Restore bool              // brings the last one back

	// Call and Result are for [simdriver.Driver.FailCall].
	Call   int
	Result driver.Result
}

// A Report holds what the [simdriver.Driver] methods of the same names return.
type Report struct {
	Stats      simdriver.Stats
	Violations string
	Retained   int
	FailedCall string
}
