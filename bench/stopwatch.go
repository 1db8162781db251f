package bench

import (
	"slices"
	"time"
)

const (
	minBatches = 3
	slowCall   = 20 * time.Millisecond
)

// A stopwatch times a job's calls in batches.
type stopwatch struct {
	time     func(calls int) (time.Duration, error)
	minCalls int           // in a batch
	minTime  time.Duration // of a batch: a thousand times the clock's own cost, or so
}

func newStopwatch(s Setup, j job) stopwatch {
	if s.onGPU() && !s.Host {
		return byEvents(s.Device.Time, j)
	}
	return byWallClock(time.Now, j)
}

// byWallClock waits for each call's result before it makes the next.
func byWallClock(now func() time.Time, j job) stopwatch {
	return stopwatch{minCalls: 1, minTime: 200 * time.Microsecond, time: func(calls int) (time.Duration, error) {
		start := now()
		for range calls {
			if err := call(j); err != nil {
				return 0, err
			}
		}
		return now().Sub(start), nil
	}}
}

// byEvents queues a whole batch between two device events. The GPU then idles for
// the first launch alone, and the calls' status is read back after the second event.
func byEvents(between func(work func() error) (time.Duration, error), j job) stopwatch {
	return stopwatch{minCalls: 4, minTime: 5 * time.Millisecond, time: func(calls int) (time.Duration, error) {
		elapsed, err := between(func() error {
			for range calls {
				if err := j.start(); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
		return elapsed, j.wait()
	}}
}

func call(j job) error {
	if err := j.start(); err != nil {
		return err
	}
	return j.wait()
}

// once returns the nanoseconds that one call takes.
func (s stopwatch) once() (float64, error) {
	elapsed, err := s.time(1)
	return float64(elapsed), err
}

// median returns the nanoseconds that a call takes.
func (s stopwatch) median(budget time.Duration) (float64, error) {
	var times []float64
	for calls, spent := s.minCalls, time.Duration(0); len(times) < minBatches || spent < budget; {
		elapsed, err := s.time(calls)
		if err != nil {
			return 0, err
		}
		spent += elapsed
		if elapsed < s.minTime {
			// Earlier batches were long enough only because something held them up.
			calls, times = 2*calls, times[:0]
			continue
		}
		times = append(times, float64(elapsed)/float64(calls))
	}
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2, nil
}
