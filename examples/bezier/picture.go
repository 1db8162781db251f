package main

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/distkern/distkern/internal/figure"
)

// render returns the two panels side by side, as a PNG file.
func render(p portrait) []byte {
	return must(figure.Sheet{Height: 3.6 * vg.Inch, Panels: []*plot.Plot{densityPanel(p), cdfPanel(p)}}.PNG())
}

func densityPanel(p portrait) *plot.Plot {
	histogram := must(plotter.NewHist(plotter.Values(p.samples), 50))
	histogram.Normalize(1)
	histogram.FillColor, histogram.Color = figure.PaleBlue, color.White
	density := figure.Curve(p.x, p.density)

	panel := figure.Panel("x", "density", histogram, density)
	panel.Legend.Add("Prob", density)
	panel.Legend.Add(fmt.Sprintf("Sample, %d draws", draws), histogram)
	return panel
}

func cdfPanel(p portrait) *plot.Plot {
	corners := figure.Dots(evenlySpaced(len(p.controls)), p.controls, figure.Grey, 2)
	polygon := must(plotter.NewLine(corners))
	polygon.Color, polygon.Dashes = figure.Grey, []vg.Length{3, 2}
	cdf, quantiles := figure.Curve(p.x, p.cdf), figure.Dots(p.quantiles, levels, figure.Orange, 3.5)

	panel := figure.Panel("x", "probability", polygon, corners, cdf, quantiles)
	panel.Legend.Add("CDF", cdf)
	panel.Legend.Add("ControlPoints", polygon, corners)
	panel.Legend.Add(fmt.Sprintf("ICDF of %v", levels), quantiles)
	return panel
}
