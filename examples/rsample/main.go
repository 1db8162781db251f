// Rsample recovers the parameters of a Continuous Bernoulli and of a BezierCDF by
// optimising through their samples. It never evaluates a likelihood: it moves a
// model's draws until, in sorted order, they lie on the data.
package main

import (
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/distkern/distkern/dist"
	"github.com/distkern/distkern/examples/internal/objective"
)

const (
	draws = 50000

	// The model's stream is not the data's, or the fit would be perfect by construction.
	dataSeed, modelSeed = 1, 2
)

var (
	trueLogit  = []float64{-2.5}
	trueLogits = []float64{1, -0.5, 0, 0.5}
)

type array = *dist.Array[float64]

// A sampler is a distribution whose draws can be differentiated.
type sampler interface {
	Sample(dst array, g *dist.Generator, sampleShape ...int) (array, error)
	GradSample(dst, draws, upstream array) (array, error)
}

func continuousBernoulli(logits []float64) dist.ContinuousBernoulli[float64] {
	return dist.ContinuousBernoulli[float64]{Logits: dist.Scalar(logits[0])}
}

func bezier(logits []float64) dist.BezierCDF[float64] {
	return dist.BezierCDF[float64]{Logits: dist.Vector(logits), Bounds: &dist.Bounds{Low: 0, Up: 1}}
}

// weights are what can be recovered of a BezierCDF, since a constant added to its logits changes nothing.
func weights(logits []float64) []float64 { return must(must(bezier(logits).Weights(nil)).Slice()) }

func main() {
	fmt.Printf("Continuous Bernoulli logit: true %.3f, recovered %.3f\n", trueLogit, refit(continuousBernoulli, trueLogit))
	fmt.Printf("BezierCDF weights: true %.3f, recovered %.3f\n", weights(trueLogits), weights(refit(bezier, trueLogits)))
}

// refit draws data from the true logits, and returns the logits that it finds from those data alone.
func refit[D sampler](family func(logits []float64) D, truth []float64) []float64 {
	data := must(must(family(truth).Sample(nil, dist.NewGenerator(dataSeed), draws)).Slice())
	slices.Sort(data)
	loss := func(grad, logits []float64) float64 { return mismatch(grad, family(logits), data) }
	return must(objective.Minimize(loss, len(truth), 1e-3))
}

// mismatch returns half the sum of squared gaps between d's sorted draws and the sorted data,
// which grows with their Wasserstein distance. It writes the gradient by d's logits to grad.
func mismatch(grad []float64, d sampler, data []float64) float64 {
	// The same uniforms every time make the loss a smooth function of the logits.
	sample := must(d.Sample(nil, dist.NewGenerator(modelSeed), len(data)))
	sorted, order := slices.Clone(must(sample.Slice())), make([]int, len(data))
	floats.Argsort(sorted, order)

	gaps := make([]float64, len(data)) // each is also the derivative of the loss by its draw
	for rank, i := range order {
		gaps[i] = sorted[rank] - data[rank]
	}
	copy(grad, must(must(d.GradSample(nil, sample, dist.Vector(gaps))).Slice()))
	return floats.Dot(gaps, gaps) / 2
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
