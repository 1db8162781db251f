//go:build standin && linux && cgo

package main

import (
	"github.com/distkern/distkern/device/cuda/internal/driver"
	"github.com/distkern/distkern/device/cuda/internal/simdriver"
)

// A gpu is a device and its primary context.
type gpu struct {
	*simdriver.Context // usable while references > 0
	references         int

	ordinal int
	info    driver.Info
}

// A machine is a simulator and its GPUs.
type machine struct {
	simulator *simdriver.Driver // nil until cuInit succeeds
	gpus      []*gpu
	reported  int // how many of the simulator's violations have been printed

	firstViolation string // of those and the stand-in's own, cut short
}

// newMachine opens each device briefly, since C asks for its properties first.
func newMachine(config simdriver.Config) (machine, error) {
	config.AllocHost, config.FreeHost = mapPages, unmapPages
	simulator, gpus := simdriver.New(config), make([]*gpu, config.Devices)
	for ordinal := range gpus {
		context, err := simulator.Open(ordinal)
		if err != nil {
			return machine{}, err
		}
		gpus[ordinal] = &gpu{ordinal: ordinal, info: context.Info()}
		if err := context.Close(); err != nil {
			return machine{}, err
		}
	}
	return machine{simulator: simulator, gpus: gpus}, nil
}

// handle is the context's CUcontext, which is never null.
func (g *gpu) handle() uintptr { return uintptr(g.ordinal) + 1 }

func (g *gpu) retain() error {
	context, err := state.simulator.Open(g.ordinal)
	if err != nil {
		return err
	}
	g.Context = context.(*simdriver.Context)
	g.references++
	return nil
}

func (g *gpu) release() error {
	if g.references == 0 {
		return violate(driver.InvalidContext, "the context is not retained")
	}
	g.references--
	return g.Close()
}
