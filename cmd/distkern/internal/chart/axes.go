package chart

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// frame sets a panel's axes to show the view, and heights from 0 to top.
func (v view) frame(panel *plot.Plot, top float64) {
	axis := v.axis()
	panel.X.Min, panel.X.Max = axis.Low, axis.Up
	panel.X.Label.Text = v.axisLabel()
	panel.X.Tick.Marker = roundTicks{whole: v.discrete}
	panel.Y.Min, panel.Y.Max = 0, min(1.04*top, math.MaxFloat64)
	panel.Y.Tick.Marker = roundTicks{}
}

func (v view) axisLabel() string {
	name := "x"
	if v.discrete {
		name = "k"
	}
	switch {
	case v.origin > 0:
		return name + " − " + format(v.origin)
	case v.origin < 0:
		return name + " + " + format(-v.origin)
	}
	return name
}

// originFor returns 0, or the roundest number in an interval that is narrow for its distance from 0.
func originFor(shown Interval) float64 {
	middle := shown.Low + shown.width()/2
	if shown.width() >= 1e-3*math.Abs(middle) {
		return 0
	}
	for digits := 1; ; digits++ {
		if origin := rounded(middle, digits); shown.contains(origin) {
			return origin
		}
	}
}

// roundTicks are multiples of 1, 2 or 5 times a power of ten. gonum's own fall between counts,
// and are not made for the scales of the sharpest distributions.
type roundTicks struct{ whole bool }

// Ticks implements [plot.Ticker].
func (r roundTicks) Ticks(low, up float64) (ticks []plot.Tick) {
	const most = 8
	least := max((up-low)/most, 1e-323)
	if r.whole {
		least = max(least, 1)
	}
	step := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= least {
			step *= factor
			break
		}
	}
	for i := range most + 2 {
		value := rounded((math.Floor(low/step)+float64(i))*step, 12) + 0 // adding 0 turns -0 into 0
		if (Interval{low, up}).contains(value) {
			ticks = append(ticks, plot.Tick{Value: value, Label: format(value)})
		}
	}
	return ticks
}

// rounded keeps so many significant decimal digits of x.
func rounded(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64) // overflows to Inf, which no interval holds
	return x
}

// format writes x exactly, with an exponent only if that is shorter by a few characters.
func format(x float64) string {
	plain := strconv.FormatFloat(x, 'f', -1, 64)
	short := strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(x, 'e', -1, 64))
	if len(short)+3 < len(plain) {
		return short
	}
	return plain
}
