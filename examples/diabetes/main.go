// Diabetes forecasts the progression of the disease as a whole distribution, with
// a BezierCDF regression and with a Normal linear model, and scores both on
// held-out patients. Given a file name, it also draws their quantile bands. From
// the repository's root, this redraws the manual's picture:
//
//	go run ./examples/diabetes docs/diabetes.png
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/distkern/distkern/dist"
)

func main() {
	if len(os.Args) > 2 {
		log.Fatal("usage: diabetes [FILE.png]")
	}
	bezier, normal := compare(load())
	fmt.Print(report(bezier, normal))
	if len(os.Args) == 2 {
		if err := os.WriteFile(os.Args[1], render(bezier, normal), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

func compare(patients []patient) (bezier, normal trial) {
	return crossValidate("BezierCDF", fitBezier, patients), crossValidate("Normal", fitNormal, patients)
}

func elements(result *dist.Array[float64], err error) []float64 {
	return must(must(result, err).Slice())
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
