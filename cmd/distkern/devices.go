package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/distkern/distkern/device"
)

// deviceFlag is the --device flag of every command that computes.
type deviceFlag struct {
	Device string `placeholder:"D" help:"auto, cpu, cpu:avx512, cpu:avx2, cpu:portable, ref, cuda or cuda:N (default: $$DISTKERN_DEVICE, else auto)."`
}

func (f deviceFlag) isAuto() bool {
	return cmp.Or(f.Device, os.Getenv(device.EnvVar), "auto") == "auto"
}

// withDevice keeps the named device open for the length of work.
func withDevice(name string, work func(*device.Device) error) error {
	dev, err := device.Open(name)
	if err != nil {
		return err
	}
	err = work(dev)
	if closeErr := dev.Close(); closeErr != nil {
		return errors.Join(err, fmt.Errorf("closing device %s: %w", dev.Name(), closeErr))
	}
	return err
}

type devicesCommand struct{}

// Help adds to the command's --help.
func (devicesCommand) Help() string {
	return `A star marks the one that auto picks.

Example:

  distkern devices`
}

// Run lists the back ends.
func (devicesCommand) Run(term *terminal) error {
	var auto string
	err := withDevice("auto", func(dev *device.Device) error {
		auto = dev.Name()
		return nil
	})
	if err != nil {
		return err
	}
	for _, status := range device.List() {
		mark, about := " ", status.Description
		switch {
		case status.Err != nil:
			about = "unavailable: " + status.Err.Error()
		case status.Name == auto:
			mark, about = "*", about+" (auto picks this)"
		}
		if err := term.linef("%s %-13s %s", mark, status.Name, about); err != nil {
			return err
		}
	}
	return nil
}
