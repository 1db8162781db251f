package simdriver

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

// Fail installs a hook that is asked before every call that can fail, by method
// name, such as "Alloc". The call returns the hook's error, if any, which is no
// violation. If it is [driver.Result.Sticky], it acts as a kernel's fault does: all
// queued work is dropped and every later call fails. A nil hook removes the last one.
//
// So that a caller who cleans up properly is never blamed, a call that releases
// something releases it even so, and a failed Synchronize or Await drops all the
// work of its context. So that nobody takes that work for done, later waits fail too.
func (d *Driver) Fail(hook func(call string) error) { d.hook.Store(&hook) }

type plannedFailure struct {
	countdown int
	result    driver.Result
	call      string // once it has failed
}

// FailCall makes the nth call from now, counted from 1, fail as if by [Driver.Fail].
func (d *Driver) FailCall(n int, result driver.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.planned = plannedFailure{countdown: n, result: result}
}

// FailedCall names the call that the last FailCall made fail, or is "" if that is yet to come.
func (d *Driver) FailedCall() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.planned.call
}

func (d *Driver) countDown(call string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.planned.countdown--; d.planned.countdown != 0 {
		return nil
	}
	d.planned.call = call
	return d.planned.result
}

// injected returns the failure that a test has asked for. It asks the hook without
// the lock, so that the hook may use the driver.
func (d *Driver) injected(call string) error {
	if err := d.countDown(call); err != nil {
		return err
	}
	hook := d.hook.Load()
	if hook == nil || *hook == nil {
		return nil
	}
	err := (*hook)(call)
	if _, isResult := errors.AsType[driver.Result](err); err == nil || isResult {
		return err
	}
	return fmt.Errorf("%w: %w", err, driver.Unknown)
}

// failure returns why a call must fail, if it must, given what was injected.
func (d *Driver) failure(injected error) error {
	if result, _ := errors.AsType[driver.Result](injected); result.Sticky() && d.sticky == nil {
		d.abort(injected)
	}
	return cmp.Or(injected, d.sticky)
}

// abort makes an error sticky, and drops all queued work, as a kernel's fault does.
func (d *Driver) abort(err error) {
	d.sticky = err
	for _, c := range d.contexts {
		c.drop(err)
	}
}
