package simdriver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/distkern/distkern/device/cuda/internal/driver"
	"github.com/distkern/distkern/device/cuda/internal/ptx"
)

type function struct {
	module driver.Module
	kernel *ptx.Kernel
}

// parsed maps PTX to its *ptx.Module, so that a kernel is decoded once in a
// process, however many drivers the tests make.
var parsed sync.Map

func parse(text string) (*ptx.Module, error) {
	if module, ok := parsed.Load(text); ok {
		return module.(*ptx.Module), nil
	}
	text = strings.Clone(text) // it may be C's
	module, err := ptx.Parse(text)
	if err == nil {
		parsed.Store(text, module)
	}
	return module, err
}

// Load parses a module. Its instructions are checked later, by Function.
func (c *Context) Load(text string) (m driver.Module, err error) {
	err = c.attempt("Load", func() error {
		module, err := parse(text)
		if err != nil {
			return misuse(driver.InvalidPTX, "%w", err)
		}
		m = driver.Module(c.driver.newHandle())
		c.modules[m] = module
		c.driver.stats.Loads++
		return nil
	})
	return m, err
}

// Unload releases a module and its functions.
func (c *Context) Unload(m driver.Module) error {
	return c.release("Unload", func() error {
		if _, err := lookup(c.modules, m); err != nil {
			return err
		}
		if err := c.checkIdle(m); err != nil {
			return err
		}
		delete(c.modules, m)
		maps.DeleteFunc(c.functions, func(_ driver.Function, f function) bool { return f.module == m })
		return nil
	})
}

// Function finds and decodes a kernel.
func (c *Context) Function(m driver.Module, name string) (f driver.Function, err error) {
	err = c.attempt("Function", func() error {
		module, err := lookup(c.modules, m)
		if err != nil {
			return err
		}
		kernel, err := module.Kernel(name)
		if errors.Is(err, ptx.ErrNoKernel) {
			return fmt.Errorf("%w: %w", err, driver.NotFound)
		} else if err != nil {
			return misuse(driver.InvalidPTX, "%w", err)
		}
		f = driver.Function(c.driver.newHandle())
		c.functions[f] = function{m, kernel}
		return nil
	})
	return f, err
}

// ParamSizes returns the size in bytes of each of a kernel's parameters. It is no
// driver call, so it is never made to fail.
func (c *Context) ParamSizes(f driver.Function) ([]int, error) {
	c.driver.mu.Lock()
	defer c.driver.mu.Unlock()
	fn, err := lookup(c.functions, f)
	if err != nil {
		return nil, c.driver.record("ParamSizes", err)
	}
	return fn.kernel.ParamSizes(), nil
}

// Launch checks a launch and queues it. A fault in the kernel is reported by
// the wait that runs it, and by every later call on any of the driver's contexts.
func (c *Context) Launch(f driver.Function, grid, block driver.Dim, sharedBytes int, s driver.Stream, args []uint64) error {
	return c.attempt("Launch", func() error {
		fn, err := lookup(c.functions, f)
		if err != nil {
			return err
		}
		launch := ptx.Launch{
			Grid:        ptx.Dim(grid),
			Block:       ptx.Dim(block),
			SharedBytes: sharedBytes,
			Args:        slices.Clone(args),
			StepLimit:   c.driver.config.StepLimit,
			Observe:     c.driver.config.Observe,
		}
		if err := fn.kernel.Check(launch); err != nil {
			return misuse(driver.InvalidValue, "%w", err)
		}
		uses := []any{fn.module}
		for _, arg := range args {
			if base, isPointer := c.memory.Base(arg, 0); isPointer {
				uses = append(uses, driver.Ptr(base))
			}
		}
		if err := c.enqueue("Launch", s, func() error { return c.run(fn.kernel, launch) }, uses...); err != nil {
			return err
		}
		c.driver.stats.Launches++
		return nil
	})
}

func (c *Context) run(kernel *ptx.Kernel, launch ptx.Launch) error {
	counts, err := kernel.Run(&c.memory, launch)
	c.driver.stats.Add(counts)
	if err == nil {
		return nil
	}
	result := driver.LaunchFailed
	switch {
	case errors.Is(err, ptx.ErrOutOfBounds):
		result = driver.IllegalAddress
	case errors.Is(err, ptx.ErrMisaligned):
		result = driver.MisalignedAddress
	}
	err = misuse(result, "%w", err)
	c.driver.abort(err)
	return err
}
