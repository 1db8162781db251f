package dist_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device"
	"github.com/distkern/distkern/dist"
)

func TestHugeUpstreamTimesAWideIntervalDoesNotOverflow(t *testing.T) {
	d := dist.BezierCDF[float32]{Logits: dist.Vector([]float32{0, float32(math.Inf(-1)), 0}), Bounds: &dist.Bounds{Up: 1e38}}
	grad, err := d.GradMean(nil, dist.Scalar[float32](4))
	require.NoError(t, err)
	got, _ := grad.Slice()
	assert.InDeltaSlice(t, []float32{-5e37, 0, 5e37}, got, 1e32)
}

func TestGradLogSumExpFollowsItsUpstreamToADevice(t *testing.T) {
	dev, err := device.Open("cpu")
	require.NoError(t, err)
	upstream, err := dist.Scalar(1.0).To(dev)
	require.NoError(t, err)
	for _, length := range []int{128, 129} {
		grad, err := dist.GradLogSumExp(nil, dist.Vector(make([]float64, length)), upstream, dist.Options{})
		require.NoError(t, err)
		assert.Same(t, dev, grad.Device(), length)
	}
}
