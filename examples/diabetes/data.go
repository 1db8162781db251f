package main

import (
	_ "embed"
	"encoding/csv"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

const (
	measurements = 10
	inputs       = 1 + measurements // a constant comes first
)

//go:embed diabetes.csv
var diabetesCSV string

type patient struct {
	measured    [measurements]float64
	progression float64
}

func load() (patients []patient) {
	for _, fields := range must(csv.NewReader(strings.NewReader(diabetesCSV)).ReadAll())[1:] {
		p := patient{progression: must(strconv.ParseFloat(fields[measurements], 64))}
		for i := range p.measured {
			p.measured[i] = must(strconv.ParseFloat(fields[i], 64))
		}
		patients = append(patients, p)
	}
	return patients
}

func progressions(patients []patient) []float64 {
	return collect(patients, func(p patient) float64 { return p.progression })
}

func collect[T any](items []T, value func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}

// A scaling holds the mean and standard deviation of each measurement in a training set.
type scaling [measurements]struct{ mean, deviation float64 }

func newScaling(training []patient) (s scaling) {
	for i := range s {
		s[i].mean, s[i].deviation = stat.MeanStdDev(collect(training, func(p patient) float64 { return p.measured[i] }), nil)
	}
	return s
}

// design returns a row of inputs for each patient.
func (s scaling) design(patients []patient) *mat.Dense {
	x := mat.NewDense(len(patients), inputs, nil)
	for row, p := range patients {
		x.Set(row, 0, 1)
		for i, value := range p.measured {
			x.Set(row, 1+i, stat.StdScore(value, s[i].mean, s[i].deviation))
		}
	}
	return x
}
