package cpuref

import "math"

// A sum adds terms with Neumaier's compensation, so that its error does not
// grow with their number. The zero value is the empty sum.
type sum struct {
	rounded float64
	lost    float64 // what rounding has dropped
}

func (s *sum) add(term float64) {
	next := s.rounded + term
	if math.Abs(s.rounded) >= math.Abs(term) {
		s.lost += (s.rounded - next) + term
	} else {
		s.lost += (term - next) + s.rounded
	}
	s.rounded = next
}

func (s *sum) value() float64 {
	if math.IsInf(s.rounded, 0) {
		return s.rounded // lost is NaN by now
	}
	return s.rounded + s.lost
}
