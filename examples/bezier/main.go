// Bezier draws a BezierCDF with two modes: its density over a histogram of its
// samples, and its cdf with the control polygon and some quantiles. From the
// repository's root, this redraws the manual's picture:
//
//	go run ./examples/bezier docs/bezier.png
package main

import (
	"log"
	"os"

	"gonum.org/v1/gonum/floats"

	"github.com/distkern/distkern/dist"
)

const (
	low, up = 0, 10
	draws   = 20000
)

var (
	logits = []float64{-3, -1, 1, 2, 0.5, -2, -4, -4, -4, -3, -1, 1, 2.5, 1.5, -1, -3}
	levels = []float64{0.1, 0.25, 0.5, 0.75, 0.9}
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: bezier FILE.png")
	}
	if err := os.WriteFile(os.Args[1], render(describe()), 0o666); err != nil {
		log.Fatal(err)
	}
}

// A portrait holds the numbers in the picture.
type portrait struct {
	x, density, cdf              []float64
	samples, controls, quantiles []float64
}

func describe() portrait {
	d := dist.BezierCDF[float64]{Logits: dist.Vector(logits), Bounds: &dist.Bounds{Low: low, Up: up}}
	x := evenlySpaced(401)
	return portrait{
		x:         x,
		density:   elements(d.Prob(nil, dist.Vector(x))),
		cdf:       elements(d.CDF(nil, dist.Vector(x))),
		samples:   elements(d.Sample(nil, dist.NewGenerator(1), draws)),
		controls:  elements(d.ControlPoints(nil)),
		quantiles: elements(d.ICDF(nil, dist.Vector(levels))),
	}
}

func evenlySpaced(n int) []float64 { return floats.Span(make([]float64, n), low, up) }

func elements(result *dist.Array[float64], err error) []float64 {
	return must(must(result, err).Slice())
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
