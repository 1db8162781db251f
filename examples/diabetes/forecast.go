package main

// Opposite levels are the ends of a central interval.
var levels = []float64{0.05, 0.25, 0.5, 0.75, 0.95}

// A forecast is a model's distribution for one patient, with how it fared.
type forecast struct {
	quantiles                     []float64 // at levels
	observed, logLikelihood, crps float64
}

func observed(f forecast) float64      { return f.observed }
func logLikelihood(f forecast) float64 { return f.logLikelihood }
func crps(f forecast) float64          { return f.crps }
func median(f forecast) float64        { return f.quantiles[len(levels)/2] }

// An interval is a central one, named by the index in levels of its lower end.
type interval int

const (
	wide interval = iota
	narrow
)

func (i interval) percent() float64         { return 100 * (1 - 2*levels[i]) }
func (i interval) lower(f forecast) float64 { return f.quantiles[i] }
func (i interval) upper(f forecast) float64 { return f.quantiles[len(levels)-1-int(i)] }
func (i interval) width(f forecast) float64 { return i.upper(f) - i.lower(f) }

// coverage is a percentage, so 100 or 0 for one forecast.
func (i interval) coverage(f forecast) float64 {
	if i.lower(f) <= f.observed && f.observed <= i.upper(f) {
		return 100
	}
	return 0
}
