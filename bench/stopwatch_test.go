package bench

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A scripted job does whatever a test says.
type scripted struct {
	job
	onStart func()
	onWait  func() error
}

func (s scripted) start() error {
	s.onStart()
	return nil
}

func (s scripted) wait() error { return s.onWait() }

func TestMedianIgnoresTheClockAndHiccups(t *testing.T) {
	const callTime, clockTime, budget = 10, 50, 50 * time.Millisecond
	var now time.Duration
	calls := 0
	clock := func() time.Time {
		now += clockTime
		return time.Unix(0, int64(now))
	}
	j := scripted{onStart: func() { calls++ }, onWait: func() error {
		if now += callTime; calls%1e6 == 1 {
			now += time.Millisecond
		}
		return nil
	}}
	ns, err := byWallClock(clock, j).median(budget)
	require.NoError(t, err)
	assert.InEpsilon(t, callTime, ns, 1e-3)
	assert.InEpsilon(t, float64(budget), float64(now), 0.05)
}

func TestEventsLeaveOutLaunchLatencyAndTheReadBack(t *testing.T) {
	const kernel, latency, readBack = 30 * time.Microsecond, 10 * time.Microsecond, time.Millisecond
	var now time.Duration
	var status error
	between := func(work func() error) (time.Duration, error) {
		start := now
		err := work()
		return now - start + latency, err
	}
	watch := byEvents(between, scripted{onStart: func() { now += kernel }, onWait: func() error {
		now += readBack
		return status
	}})
	ns, err := watch.median(0)
	require.NoError(t, err)
	assert.InEpsilon(t, float64(kernel), ns, 0.002)

	status = os.ErrInvalid
	_, err = watch.median(0)
	assert.ErrorIs(t, err, status)
}
