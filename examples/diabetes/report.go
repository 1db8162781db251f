package main

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// report gives the mean of each score in both trials, and their difference with its standard error.
func report(a, b trial) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d patients, each held out once in %d folds\n\n", len(a.forecasts), folds)
	fmt.Fprintf(&text, "%-28s %9s %9s   %s\n", "mean over patients", a.name, b.name, "difference")
	line := func(label string, digits int, score func(forecast) float64) {
		first, second := collect(a.forecasts, score), collect(b.forecasts, score)
		gap, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(first)), first, second), nil)
		fmt.Fprintf(&text, "%-28s %9.*f %9.*f %+8.*f ± %.*f\n", label, digits, stat.Mean(first, nil), digits, stat.Mean(second, nil),
			digits, gap, digits, stat.StdErr(deviation, float64(len(first))))
	}
	line("log-likelihood (higher wins)", 3, logLikelihood)
	line("CRPS (lower wins)", 2, crps)
	for _, i := range []interval{narrow, wide} {
		line(fmt.Sprintf("%.0f%% interval: coverage, %%", i.percent()), 1, i.coverage)
		line(fmt.Sprintf("%.0f%% interval: width", i.percent()), 1, i.width)
	}
	fmt.Fprintf(&text, "\npenalties by fold: %s %v, %s %v\n", a.name, a.penalties, b.name, b.penalties)
	return text.String()
}
