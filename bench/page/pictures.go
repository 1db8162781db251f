package main

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/distkern/distkern/bench/benchfmt"
	"github.com/distkern/distkern/internal/figure"
)

// leadSheet has a line for each target, or no panel if no peer was timed.
func leadSheet(all records) figure.Sheet {
	standard := all.in(benchfmt.SweepStandard)
	var names []string
	var lines, overStock, overAll, wanted []float64
	for _, target := range slices.Backward(benchfmt.Targets) {
		for _, ours := range standard.ours().of(target.Workload).typed("float32") {
			if stock := targetRival(standard.peers("stock"), ours); stock != nil {
				lines, names, wanted = append(lines, float64(len(names))), append(names, ours.Workload), append(wanted, target.Lead)
				overStock = append(overStock, stock.NsPerItem/ours.NsPerItem)
				overAll = append(overAll, targetRival(standard, ours).NsPerItem/ours.NsPerItem)
			}
		}
	}
	if len(names) == 0 {
		return figure.Sheet{}
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = figure.PaleBlue, figure.PaleBlue
	panel, legend := figure.Panel("the peer's time over distkern's", "", grid), newLegend()
	mark := func(label string, leads []float64, ink color.Color, shape draw.GlyphDrawer) {
		dots := figure.Dots(leads, lines, ink, 4.5)
		dots.Shape = shape
		panel.Add(dots)
		legend.Add(label, dots)
	}
	mark("fastest stock call", overStock, figure.MidBlue, draw.CircleGlyph{})
	mark("fastest of all", overAll, figure.Blue, draw.CircleGlyph{})
	mark("target", wanted, figure.Orange, draw.PyramidGlyph{})
	panel.NominalY(names...)
	panel.X.Min = min(panel.X.Min, 1)
	logarithmic(&panel.X)
	return figure.Sheet{Height: 4.5 * vg.Inch, Panels: []*plot.Plot{panel}, Legend: legend}
}

// plotted has an ink for each of its workloads.
var plotted = [len(figure.Inks)]string{
	"continuous-bernoulli/log_prob", "bezier/log_prob", "bezier/icdf", "logsumexp",
	"binomial/sample", "binomial/log_prob", "binomial/cdf", benchfmt.Copy,
}

// sweepSheet has a panel for each axis that was swept.
func sweepSheet(all records) figure.Sheet {
	sheet := figure.Sheet{Height: 3.6 * vg.Inch, Legend: newLegend(), Title: "float32"}
	curve := func(ink int, x, y []float64) *plotter.Line {
		line := figure.Curve(x, y)
		line.Color = figure.Inks[ink]
		return line
	}
	for _, a := range []axis{sizeAxis, degreeAxis, countAxis} {
		var curves []plot.Plotter
		for ink, workload := range plotted {
			var x, y []float64
			for _, r := range a.swept(all, "float32").of(workload) {
				x, y = append(x, a.at(r)), append(y, a.ns(r))
			}
			if len(x) > 1 {
				curves = append(curves, curve(ink, x, y))
			}
		}
		if len(curves) > 0 {
			panel := figure.Panel(strings.ToLower(a.name), "ns "+a.unit, curves...)
			logarithmic(&panel.X)
			logarithmic(&panel.Y)
			sheet.Panels = append(sheet.Panels, panel)
		}
	}
	for ink, workload := range plotted {
		sheet.Legend.Add(workload, curve(ink, nil, nil))
	}
	return sheet
}

func newLegend() *plot.Legend {
	legend := plot.NewLegend()
	legend.Top, legend.Left, legend.Padding = true, true, vg.Millimeter
	return &legend
}

// logarithmic gives an axis round ticks, however many decades it spans.
func logarithmic(a *plot.Axis) {
	a.Scale, a.Min, a.Max = plot.LogScale{}, a.Min/1.1, a.Max*1.1
	decades := math.Log10(a.Max / a.Min)
	multiples, stride := []float64{1, 2, 5}, math.Ceil(decades/5)
	if decades > 3 {
		multiples = multiples[:1]
	}
	var ticks plot.ConstantTicks
	for exponent := stride * math.Floor(math.Log10(a.Min)/stride); exponent <= math.Log10(a.Max); exponent += stride {
		for _, multiple := range multiples {
			value := multiple * math.Pow(10, exponent)
			ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprintf("%.4g", value)})
		}
	}
	a.Tick.Marker = ticks
}
