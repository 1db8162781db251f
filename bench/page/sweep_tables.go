package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/distkern/distkern/bench/benchfmt"
)

func factTable(all records) string {
	t := newTable("Run on", "")
	for _, r := range all.in(benchfmt.SweepFacts) {
		t.add(r.Workload, r.Fact)
	}
	return t.String()
}

func fastestTime(all records) string { return timeCell(all.fastest()) }

func backEndTable(all records) string {
	t := newTable("Workload", "Default:", "AVX2:", "Portable:", "`ref`:", "gonum:", "One item:")
	standard, scalar := all.in(benchfmt.SweepStandard).ours(), all.in(benchfmt.SweepScalar)
	columns := []records{
		standard, all.in(benchfmt.SweepAVX2), scalar.on("cpu:portable"), scalar.on("ref"), scalar.by("gonum"), all.in(benchfmt.SweepOneItem),
	}
	for _, workload := range standard.workloads() {
		cells := []string{code(workload)}
		for _, column := range columns {
			cells = append(cells, inBothTypes(column.of(workload), func(r records) string { return digits(r[0].NsPerItem) }))
		}
		t.add(cells...)
	}
	return t.String()
}

func destinationTable(all records) string {
	t := newTable("Workload", "Reused, float32 / float64:", "Allocated by each call:")
	allocated := all.in(benchfmt.SweepAllocate)
	for _, workload := range allocated.workloads() {
		reused := all.in(benchfmt.SweepStandard).ours().of(workload)
		t.add(code(workload), inBothTypes(reused, fastestTime), inBothTypes(allocated.of(workload), fastestTime))
	}
	return t.String()
}

// An axis is a factor that a sweep gives numbers to.
type axis struct {
	name, unit string
	selected   func(records) records
	at         func(record) float64
	ns         func(record) float64
	label      func(float64) string
}

func perItem(r record) float64 { return r.NsPerItem }

var (
	sizeAxis = axis{
		name:     "Elements",
		unit:     "an item",
		selected: func(all records) records { return all.in(benchfmt.SweepSize) },
		at:       func(r record) float64 { return float64(r.Size) },
		ns:       perItem,
		label:    func(size float64) string { return fmt.Sprintf("2^%.0f", math.Log2(size)) },
	}
	degreeAxis = axis{
		name:     "Degree",
		unit:     "a logit",
		selected: func(all records) records { return all.in(benchfmt.SweepDegree) },
		at:       func(r record) float64 { return float64(degree(r)) },
		ns:       func(r record) float64 { return r.NsPerItem / float64(degree(r)) },
		label:    func(degree float64) string { return fmt.Sprint(degree) },
	}
	countAxis = axis{
		name:     "Total count",
		unit:     "an item",
		selected: func(all records) records { return all.where(func(r record) bool { return r.TotalCount != 0 }) },
		at:       func(r record) float64 { return float64(r.TotalCount) },
		ns:       perItem,
		label:    func(n float64) string { return fmt.Sprint(n) },
	}
)

// swept returns the records of a type, in order along the axis.
func (a axis) swept(all records, dtype string) records {
	swept := a.selected(all).typed(dtype)
	slices.SortStableFunc(swept, func(x, y record) int { return cmp.Compare(a.at(x), a.at(y)) })
	return swept
}

// table has a line for each workload, and a column for each point of the axis.
func (a axis) table(all records, dtype string) string {
	swept := a.swept(all, dtype)
	points, t := distinct(swept, a.at), newTable(a.name+", "+dtype)
	for _, point := range points {
		t.headings = append(t.headings, a.label(point)+":")
	}
	for _, workload := range swept.workloads() {
		cells := make([]string, len(points))
		for _, r := range swept.of(workload) {
			cells[slices.Index(points, a.at(r))] = digits(a.ns(r))
		}
		t.add(append([]string{code(workload)}, cells...)...)
	}
	return t.String()
}

func worstTable(all records) string {
	t := newTable("Workload", "float32", "float64")
	compared := all.where(func(r record) bool { return r.Neighbour > 0 })
	for _, workload := range compared.workloads() {
		cells := []string{code(workload), "", ""}
		for i, dtype := range dtypes {
			if typed := compared.of(workload).typed(dtype); len(typed) > 0 {
				cells[1+i] = overNeighbour(slices.MaxFunc(typed, func(a, b record) int { return cmp.Compare(a.OverNeighbour(), b.OverNeighbour()) }))
			}
		}
		t.add(cells...)
	}
	return t.String()
}

func commandTable(all records) string {
	t := newTable("Work", "Input, MB:", "Milliseconds:", "MB/s:", "Peak memory, MB:")
	for _, r := range all.in(benchfmt.SweepCommand) {
		size, rate := "", ""
		if r.BytesPerItem >= 1e6 { // with less, the time is that of starting
			size, rate = digits(r.BytesPerItem/1e6), digits(1e3*r.Bandwidth())
		}
		t.add(r.Workload, size, digits(r.NsPerItem/1e6), rate, digits(r.PeakBytes/1e6))
	}
	return t.String()
}
