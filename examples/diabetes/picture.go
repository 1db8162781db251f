package main

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/distkern/distkern/internal/figure"
)

// render returns the trials' panels side by side on one scale, as a PNG file.
func render(a, b trial) []byte {
	left, right := bandsPanel(a), bandsPanel(b)
	left.Y.Min, left.Y.Max = min(left.Y.Min, right.Y.Min), max(left.Y.Max, right.Y.Max)
	right.Y.Min, right.Y.Max = left.Y.Min, left.Y.Max
	return must(figure.Sheet{Height: 4.4 * vg.Inch, Panels: []*plot.Plot{left, right}}.PNG())
}

func everyFifty(_, top float64) (ticks []plot.Tick) {
	for value := 0.0; value <= top; value += 50 {
		ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprint(value)})
	}
	return ticks
}

func bandsPanel(t trial) *plot.Plot {
	forecasts := slices.SortedFunc(slices.Values(t.forecasts), func(a, b forecast) int { return cmp.Compare(median(a), median(b)) })
	ranks := floats.Span(make([]float64, len(forecasts)), 1, float64(len(forecasts)))

	panel := figure.Panel("held-out patients, in order of forecast median", "progression after a year")
	panel.Title.Text = t.name
	panel.Y.Tick.Marker = plot.TickerFunc(everyFifty)
	add := func(label string, layer interface {
		plot.Plotter
		plot.Thumbnailer
	}) {
		panel.Add(layer)
		panel.Legend.Add(label, layer)
	}
	band := func(i interval, ink color.Color) {
		back := figure.Points(ranks, collect(forecasts, i.upper))
		slices.Reverse(back)
		outline := append(figure.Points(ranks, collect(forecasts, i.lower)), back...)
		add(fmt.Sprintf("%.0f%% interval", i.percent()), &plotter.Polygon{XYs: []plotter.XYs{outline}, Color: ink})
	}
	band(wide, figure.PaleBlue)
	band(narrow, figure.MidBlue)
	add("median", figure.Curve(ranks, collect(forecasts, median)))
	add("observed", figure.Dots(ranks, collect(forecasts, observed), figure.Orange, 1.3))
	return panel
}
