package main

import (
	"fmt"
	"slices"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/internal/conformance"
)

type selftestCommand struct {
	deviceFlag
	selectionFlags
}

// Help adds to the command's --help.
func (*selftestCommand) Help() string {
	return `The exit status is 1 if any check fails.

Examples:

  distkern selftest --device cpu
  distkern selftest --device cuda --only 'float32/.*sums'`
}

// Validate checks the flags.
func (c *selftestCommand) Validate() error {
	if len(c.checks()) == 0 {
		return c.nothingSelected("check")
	}
	return nil
}

func (c *selftestCommand) checks() []conformance.Check {
	return slices.DeleteFunc(conformance.Checks(), func(check conformance.Check) bool { return !c.selects(check.Name) })
}

// Run checks the device.
func (c *selftestCommand) Run(term *terminal) error {
	return withDevice(c.Device, func(dev *device.Device) error {
		// By name, since auto would give the CPU most of what is meant for its GPU.
		return withDevice(dev.Name(), func(named *device.Device) error { return selftest(term, named, c.checks()) })
	})
}

func selftest(term *terminal, dev *device.Device, checks []conformance.Check) error {
	failed := 0
	for _, check := range checks {
		line := "ok    " + check.Name
		if err := check.Run(dev); err != nil {
			line = fmt.Sprintf("FAIL  %s: %v", check.Name, err)
			failed++
		}
		if err := term.linef("%s", line); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d checks failed on %s (%s)", failed, len(checks), dev.Name(), dev.Description())
	}
	return term.linef("all %d checks passed on %s (%s)", len(checks), dev.Name(), dev.Description())
}
