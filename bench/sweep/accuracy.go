package main

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/distkern/distkern/bench"
	"github.com/distkern/distkern/bench/benchfmt"
)

// gonumAccuracy scores gonum on the tables, as peers/accuracy.py scores the other peers and distkern.
func (r *runner) gonumAccuracy() {
	scores := map[string]benchfmt.Record{}
	count := func(workload string, got float64, wantCell, tolCell string) {
		score, want := scores[workload], r.number(wantCell)
		if score.Rows++; math.Abs(got-want) <= r.number(tolCell) || got == want || math.IsNaN(got) && math.IsNaN(want) {
			score.Within++
		}
		scores[workload] = score
	}
	for _, row := range slices.Concat(r.table("binomial"), r.table("binomial_extra")) {
		op, form, total, parameter, value, want, tol := row[0], row[1], row[2], row[3], row[4], row[5], row[6]
		if method, ok := bench.GonumBinomial[op]; ok {
			d := distuv.Binomial{N: r.number(total), P: r.number(parameter)}
			if form == "logits" {
				d.P = 1 / (1 + math.Exp(-d.P))
			}
			count("binomial/"+op, method(d, r.number(value)), want, tol)
		}
	}
	for _, row := range r.table("logsumexp") {
		var values []float64
		for run := range strings.FieldsSeq(row[2]) {
			value, copies, _ := strings.Cut(run, "*")
			values = append(values, slices.Repeat([]float64{r.number(value)}, max(int(r.number(copies)), 1))...)
		}
		count("logsumexp", floats.LogSumExp(values), row[0], row[1])
	}
	for _, w := range r.gonum {
		if score, ok := scores[w.Name]; ok {
			score.Result = benchfmt.Result{Workload: w.Name, DType: w.DType(), Peer: "gonum", Kind: "stock"}
			score.Sweep = benchfmt.SweepAccuracy
			r.print(score)
		}
	}
}

// table returns the rows of a float64 table, without its header.
func (r *runner) table(stem string) [][]string {
	text, err := os.ReadFile(filepath.Join(*tables, stem+"_f64.csv"))
	r.fail(err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	r.fail(err)
	return rows[min(1, len(rows)):]
}

func (r *runner) number(cell string) float64 {
	if cell == "" {
		return 0
	}
	number, err := strconv.ParseFloat(cell, 64)
	r.fail(err)
	return number
}
