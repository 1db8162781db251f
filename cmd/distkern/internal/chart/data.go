package chart

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/plot/plotter"

	"github.com/distkern/distkern/cmd/distkern/internal/source"
	"github.com/distkern/distkern/internal/figure"
	"github.com/distkern/distkern/kernels"
)

// maxKept bounds the memory for data. The cdf of so large a sample is within a pixel of the whole's.
const maxKept = 1 << 20

// Data are a summary of observed values. The zero value has none.
type Data struct {
	Inside, Outside, Missing int // how many are in the support, out of it, and NaN

	// Those inside, or a uniform sample of them. Bins cannot be filled instead, as the view
	// depends on the data, and a pipe can be read only once.
	sorted []float64
}

// ReadData reads all of an array, whatever its shape, in bounded memory.
func (c Chart) ReadData(array source.Array) (data Data, _ error) {
	support := c.Support()
	random := rand.New(rand.NewPCG(0, 0)) // the same file gives the same picture
	chunk := make([]byte, 1<<19)
	for filled := len(chunk); filled == len(chunk); {
		var err error
		if filled, err = array.Read(kernels.Float64, chunk); err != nil {
			return Data{}, err
		}
		for _, x := range kernels.Elements[float64](chunk[:filled]) {
			switch {
			case math.IsNaN(x):
				data.Missing++
			case !support.contains(x) || c.Discrete && x != math.Trunc(x):
				data.Outside++
			default:
				data.keep(x, random)
			}
		}
	}
	slices.Sort(data.sorted)
	return data, nil
}

// keep gives every value the same chance of a place, by reservoir sampling.
func (d *Data) keep(x float64, random *rand.Rand) {
	d.Inside++
	if len(d.sorted) < maxKept {
		d.sorted = append(d.sorted, x)
	} else if place := random.IntN(d.Inside); place < maxKept {
		d.sorted[place] = x
	}
}

// Sampled says whether there were too many values to keep, so that what is drawn is an estimate.
func (d Data) Sampled() bool { return d.Inside > len(d.sorted) }

func (d Data) label() string {
	if d.Sampled() {
		return fmt.Sprintf("data (%d, sampled)", d.Inside)
	}
	return fmt.Sprintf("data (%d)", d.Inside)
}

func (d Data) bulk() Interval {
	tail := int(dataTail * float64(len(d.sorted)))
	return Interval{d.sorted[tail], d.sorted[len(d.sorted)-1-tail]}
}

// extentWithin returns the least and the greatest value in an interval that has some.
func (d Data) extentWithin(reach Interval) Interval {
	past := sort.Search(len(d.sorted), func(i int) bool { return d.sorted[i] > reach.Up })
	return Interval{d.sorted[sort.SearchFloat64s(d.sorted, reach.Low)], d.sorted[past-1]}
}

// shareBelow and shareUpTo return the fractions of the values that are < x and <= x.
func (d Data) shareBelow(x float64) float64 {
	return float64(sort.SearchFloat64s(d.sorted, x)) / float64(len(d.sorted))
}

func (d Data) shareUpTo(x float64) float64 { return d.shareBelow(math.Nextafter(x, math.Inf(1))) }

// beyond returns how many values are in the support and not in the interval.
func (d Data) beyond(shown Interval) int {
	if d.Inside == 0 {
		return 0
	}
	return int(math.Round(float64(d.Inside) * (d.shareBelow(shown.Low) + 1 - d.shareUpTo(shown.Up))))
}

// histogram returns bars on the scale of a density, or of one count's probability.
func (d Data) histogram(v view) *plotter.Histogram {
	bars := &plotter.Histogram{FillColor: figure.PaleBlue}
	bars.Color, bars.Width = figure.PaleBlue, 0.5 // closes the seams between bars
	starts := d.binStarts(v)
	positions := v.place(starts)
	for i, start := range starts {
		bin := plotter.HistogramBin{Min: positions[i] - v.grain()/2, Max: v.axis().Up}
		through := d.shareUpTo(v.Up)
		if i+1 < len(starts) {
			bin.Max, through = positions[i+1]-v.grain()/2, d.shareBelow(starts[i+1])
		}
		bin.Weight = (through - d.shareBelow(start)) / (bin.Max - bin.Min)
		bars.Bins = append(bars.Bins, bin)
	}
	return bars
}

// binStarts returns the least value of each bin.
func (d Data) binStarts(v view) []float64 {
	if v.discrete && v.width() <= maxDots {
		return v.points(v.spread(maxDots))
	}
	// The Rice rule counts bins for the data's own range, which may be a small part of the view.
	bins := 2 * math.Cbrt(float64(len(d.sorted))) * max(1, v.width()/max(d.bulk().width(), v.width()/10))
	starts := v.points(v.spread(int(min(max(bins, 10), maxDots))))
	return starts[:len(starts)-1]
}

func (d Data) empiricalCDF(v view) *plotter.Line {
	points := v.points(v.spread(viewSteps))
	levels := make([]float64, len(points))
	for i, x := range points {
		levels[i] = d.shareUpTo(x)
	}
	line := v.cumulative(v.place(points), levels)
	line.Color, line.Width = figure.PaleBlue, 5 // wide, to show from under a curve that fits
	return line
}
