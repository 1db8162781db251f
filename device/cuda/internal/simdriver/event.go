package simdriver

import (
	"cmp"
	"time"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

type event struct {
	timed bool
	at    *point // nil until it is recorded
}

// NewEvent returns an event that has not been recorded.
func (c *Context) NewEvent(timed bool) (e driver.Event, err error) {
	err = c.attempt("NewEvent", func() error {
		e = driver.Event(c.driver.newHandle())
		c.events[e] = &event{timed: timed}
		c.driver.stats.Events++
		return nil
	})
	return e, err
}

// DestroyEvent releases an event. What follows it already still does.
func (c *Context) DestroyEvent(e driver.Event) error {
	return c.release("DestroyEvent", func() error {
		_, err := lookup(c.events, e)
		delete(c.events, e)
		return err
	})
}

// Record moves an event to the end of a stream. What follows it already is not moved.
func (c *Context) Record(e driver.Event, s driver.Stream) error {
	return c.order("Record", e, s, func(marker *event, queue *stream) { marker.at = queue.end() })
}

// Follow makes a stream's later work depend on where an event is now.
func (c *Context) Follow(s driver.Stream, e driver.Event) error {
	return c.order("Follow", e, s, func(marker *event, queue *stream) {
		if marker.at != nil {
			queue.steps = append(queue.steps, step{follows: marker.at})
		}
	})
}

// order runs a call on an event and a stream, which may be the default one.
func (c *Context) order(call string, e driver.Event, s driver.Stream, body func(*event, *stream)) error {
	return c.attempt(call, func() error {
		marker, err := lookup(c.events, e)
		queue := &c.defaultStream
		if err == nil && s != 0 {
			queue, err = lookup(c.streams, s)
		}
		if err == nil {
			body(marker, queue)
		}
		return err
	})
}

// Await does the work that an event depends on.
func (c *Context) Await(e driver.Event) error {
	return c.enter("Await", func(failure error) error {
		marker, err := lookup(c.events, e)
		if err != nil {
			return err
		}
		return c.wait(marker.at, failure, &c.driver.stats.Awaits)
	})
}

// Elapsed returns how long the simulator took from one event to the other, which
// says nothing of any GPU.
func (c *Context) Elapsed(start, end driver.Event) (elapsed time.Duration, err error) {
	err = c.attempt("Elapsed", func() error {
		from, fromErr := c.timeOf(start)
		to, toErr := c.timeOf(end)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return err
		}
		elapsed = to.Sub(from)
		return nil
	})
	return elapsed, err
}

func (c *Context) timeOf(e driver.Event) (time.Time, error) {
	marker, err := lookup(c.events, e)
	switch {
	case err != nil:
		return time.Time{}, err
	case !marker.timed || marker.at == nil:
		return time.Time{}, misuse(driver.InvalidHandle, "event %d is not timed, or was never recorded", e)
	case marker.at.reached.IsZero():
		return time.Time{}, cmp.Or(c.lost, misuse(driver.NotReady, "nothing has waited for event %d", e))
	}
	return marker.at.reached, nil
}
