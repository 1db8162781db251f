package simdriver

import (
	"cmp"
	"slices"
	"time"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

// A stream is a queue of steps.
type stream struct{ steps []step }

// A step is one of three things.
type step struct {
	work    *work
	follows *point // in any stream, which must be reached first
	reaches *point
}

// work is a queued call.
type work struct {
	run  func() error
	uses []any // each a driver.Ptr, hostAddress or driver.Module that must outlive it
}

// A point is a place in a stream.
type point struct {
	stream  *stream
	reached time.Time // on the host's clock; zero until then
}

// end returns the point after the steps so far.
func (s *stream) end() *point {
	p := &point{stream: s}
	s.steps = append(s.steps, step{reaches: p})
	return p
}

// reach does the work that p depends on, and no other, up to its first failure.
func (p *point) reach() error {
	for s := p.stream; p.reached.IsZero() && len(s.steps) > 0; {
		next := s.steps[0]
		s.steps = s.steps[1:]
		if err := next.take(); err != nil {
			return err
		}
	}
	return nil
}

func (s step) take() error {
	switch {
	case s.work != nil:
		return s.work.run()
	case s.follows != nil:
		return s.follows.reach()
	}
	s.reaches.reached = time.Now()
	return nil
}

// queued counts the calls that are yet to run.
func (s *stream) queued() (calls int) {
	for _, step := range s.steps {
		if step.work != nil {
			calls++
		}
	}
	return calls
}

func (c *Context) queued() (calls int) {
	for _, s := range c.streams {
		calls += s.queued()
	}
	return calls
}

// NewStream returns an empty stream.
func (c *Context) NewStream() (s driver.Stream, err error) {
	err = c.attempt("NewStream", func() error {
		s = driver.Stream(c.driver.newHandle())
		c.streams[s] = &stream{}
		return nil
	})
	return s, err
}

// DestroyStream releases a stream, which must have no work queued.
func (c *Context) DestroyStream(s driver.Stream) error {
	return c.release("DestroyStream", func() error {
		queue, err := lookup(c.streams, s)
		if err != nil {
			return err
		}
		if calls := queue.queued(); calls > 0 {
			return misuse(driver.InvalidValue, "stream %d has %d calls queued", s, calls)
		}
		delete(c.streams, s)
		return nil
	})
}

// Synchronize does the work of one stream, and what that follows.
func (c *Context) Synchronize(s driver.Stream) error {
	return c.enter("Synchronize", func(failure error) error {
		queue, err := lookup(c.streams, s)
		if err != nil {
			return err
		}
		return c.wait(queue.end(), failure, &c.driver.stats.Synchronizations)
	})
}

// wait reaches p, if there is one, and counts that. If it fails, or must, it drops all work.
func (c *Context) wait(p *point, failure error, count *int) error {
	err := cmp.Or(unblamed(failure), c.lost)
	if err == nil && p != nil {
		if err = p.reach(); err != nil {
			c.lost = unblamed(err)
		}
	}
	if err != nil {
		c.drop(err)
		return err
	}
	*count++
	return nil
}

// drop forgets all queued work.
func (c *Context) drop(why error) {
	if c.lost == nil && c.queued() > 0 {
		c.lost = unblamed(why)
	}
	for _, s := range c.streams {
		s.steps = nil
	}
}

func (c *Context) enqueue(call string, s driver.Stream, run func() error, uses ...any) error {
	queue, err := lookup(c.streams, s)
	if err != nil {
		return err
	}
	queue.steps = append(queue.steps, step{work: &work{run, uses}})
	if call == c.driver.config.Eager {
		return c.wait(queue.end(), nil, new(int))
	}
	return nil
}

// checkIdle fails if queued work may still use a resource.
func (c *Context) checkIdle(resource any) error {
	for s, queue := range c.streams {
		for _, step := range queue.steps {
			if step.work != nil && slices.Contains(step.work.uses, resource) {
				return misuse(driver.InvalidValue, "work queued on stream %d may still use it", s)
			}
		}
	}
	return nil
}
