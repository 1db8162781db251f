package main

import (
	"slices"
	"time"

	"github.com/distkern/distkern/bench"
	"github.com/distkern/distkern/bench/benchfmt"
	"github.com/distkern/distkern/device"
)

// How long a figure is timed for.
const (
	targetBudget   = 300 * time.Millisecond
	standardBudget = 25 * time.Millisecond
	briefBudget    = 2 * time.Millisecond
)

// standard takes the figures that are compared one after another, so that they share the machine's mood.
func (r *runner) standard() {
	for _, w := range r.workloads {
		s, budget := bench.Setup{Device: r.cpu, Size: benchfmt.StandardSize}, standardBudget
		if benchfmt.HasTarget(w.Name, w.DType()) {
			budget = targetBudget
		}
		r.print(r.measure(benchfmt.SweepStandard, w, s, budget))
		if w.Name == benchfmt.Copy || benchfmt.HasTarget(w.Name, "float32") {
			r.print(r.measure(benchfmt.SweepAllocate, w, bench.Setup{Device: r.cpu, Size: s.Size, Allocate: true}, standardBudget))
		}
		if r.cpu.Name() == "cpu:avx512" && w.Name != benchfmt.Copy {
			r.withDevice("cpu:avx2", func(avx2 *device.Device) {
				r.print(r.measure(benchfmt.SweepAVX2, w, bench.Setup{Device: avx2, Size: s.Size}, standardBudget))
			})
		}
	}
	for _, w := range r.gonum {
		r.print(r.measure(benchfmt.SweepStandard, w, bench.Setup{Device: r.cpu, Size: benchfmt.StandardSize}, standardBudget))
	}
}

func (r *runner) scalar() {
	measure := func(dev *device.Device, workloads []bench.Workload) {
		for _, w := range workloads {
			if w.Name != benchfmt.Copy {
				r.print(r.measure(benchfmt.SweepScalar, w, bench.Setup{Device: dev, Size: benchfmt.ScalarSize}, briefBudget))
			}
		}
	}
	for _, name := range []string{"cpu:portable", "ref"} {
		r.withDevice(name, func(dev *device.Device) { measure(dev, r.workloads) })
	}
	measure(r.cpu, r.gonum)
}

func (r *runner) oneItem() {
	for _, w := range r.swept() {
		s := bench.Setup{Device: r.cpu, Size: 1}
		record := r.measure(benchfmt.SweepOneItem, w, s, 3*briefBudget)
		allocations, err := w.Allocations(s)
		r.fail(err)
		record.Allocations, record.Elementwise = allocations, !w.HasDegree()
		r.print(record)
	}
}

// sized has a workload for each way of moving data, since the largest sizes take seconds to draw.
var sized = []string{
	benchfmt.Copy, "continuous-bernoulli/log_prob", "continuous-bernoulli/log_prob-sum",
	"bezier/log_prob", "logsumexp", "binomial/sample", "binomial/cdf",
}

func (r *runner) sizes() {
	for _, w := range r.workloads {
		for size := 1; size <= 1<<26 && slices.Contains(sized, w.Name); size *= 4 {
			r.print(r.measure(benchfmt.SweepSize, w, bench.Setup{Device: r.cpu, Size: size}, 3*briefBudget))
		}
	}
}
