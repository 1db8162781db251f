package cuda_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/device/cuda/internal/simdriver"
	"github.com/distkern/distkern/dist"
)

func TestServiceBatchTenTimesTheMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("the simulator is too slow for a short run")
	}
	const n = 10 * smallMemory / 8
	cpu := try(device.Open("cpu"))
	for _, op := range operations {
		t.Run(op.name, func(t *testing.T) {
			want, onCPU := unchunked(op, n), job{dev: cpu}
			require.NoError(t, onCPU.do(op, n))
			for i, value := range onCPU.results {
				if !(math.Abs(want[i]-value) <= 1e-6*(1+math.Abs(value))) {
					require.Failf(t, "the CPU disagrees", "result %d is %v, not %v", i, want[i], value)
				}
			}
			for _, eager := range eagerCalls {
				onGPU(t, simdriver.Config{Memory: smallMemory, Eager: eager}, func(dev *device.Device, _ machine) {
					j := job{dev: dev}
					require.NoError(t, j.do(op, n))
					require.GreaterOrEqual(t, j.bytes, 10*smallMemory)
					assert.NoError(t, j.differs(want), "with eager %q", eager)
				})
			}
			if !op.validates {
				return
			}
			var invalid *dist.InvalidError
			require.ErrorAs(t, (&job{dev: cpu, spoiled: true}).do(op, n), &invalid)
			onGPU(t, simdriver.Config{Memory: smallMemory}, func(dev *device.Device, _ machine) {
				assert.EqualError(t, (&job{dev: dev, spoiled: true}).do(op, n), invalid.Error())
				assert.NoError(t, verified(op, fewElements, false).on(dev), "the next call")
			})
		})
	}
}
