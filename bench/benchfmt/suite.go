package benchfmt

import "slices"

// A Record is one line of the suite's raw results. A line that is only a [Result], as a peer's is, has no sweep.
type Record struct {
	Result
	Sweep string `json:"sweep,omitempty"`
	Size  int    `json:"size,omitempty"` // elements in the largest input

	// Neighbour is the time that an item would take at the rate of the ordinary input next to this one.
	Neighbour   float64 `json:"neighbour_ns_per_item,omitempty"`
	Allocations int     `json:"allocations,omitempty"` // by a call, in SweepOneItem
	Elementwise bool    `json:"elementwise,omitempty"` // in SweepOneItem

	Rows   int `json:"rows,omitempty"`   // of an accuracy table
	Within int `json:"within,omitempty"` // of those, how many are within tolerance

	PeakBytes float64 `json:"peak_bytes,omitempty"` // of memory, in SweepCommand

	Fact string `json:"fact,omitempty"` // in SweepFacts, about what Workload names
}

// OverNeighbour returns how many times its neighbour's time an item takes, or 0 if it has none.
func (r Record) OverNeighbour() float64 {
	if r.Neighbour == 0 {
		return 0
	}
	return r.NsPerItem / r.Neighbour
}

// The sweeps. Each varies one factor.
const (
	SweepStandard = ""         // nothing: this is what the peers are timed on
	SweepAllocate = "allocate" // no destination
	SweepAVX2     = "avx2"
	SweepScalar   = "scalar" // the portable path, ref and gonum, at ScalarSize
	SweepOneItem  = "one item"
	SweepSize     = "size"
	SweepLength   = "length"
	SweepVariant  = "variant"
	SweepDegree   = "degree"
	SweepCommand  = "command" // an item is a whole run of the command
	SweepAccuracy = "accuracy"
	SweepFacts    = "facts" // the hardware and the versions
)

// The sizes that sweeps run at.
const (
	StandardSize  = 1 << 22
	NeighbourSize = 1 << 16 // in cache, where memory hides no slow arithmetic
	ScalarSize    = 1 << 12
)

// Cliff is the most that an input may cost for each item, over its ordinary neighbour.
const Cliff = 4

// A Target is the lead that a float32 workload must have over the fastest peer.
type Target struct {
	Workload string
	Lead     float64
}

// Met reports whether ours is far enough ahead of the peer.
func (t Target) Met(ours, peer Result) bool { return peer.NsPerItem >= t.Lead*ours.NsPerItem }

// Targets are the workloads that have a lead of their own to reach.
var Targets = []Target{
	{"continuous-bernoulli/log_prob", 2.5},
	{"continuous-bernoulli/cdf", 1.2},
	{"continuous-bernoulli/icdf", 1.7},
	{"continuous-bernoulli/log_prob-sum", 2.5},
	{"bezier/log_prob", 3},
	{"bezier/cdf", 3},
	{"bezier/icdf", 5},
	{"bezier/log_prob-shared", 4},
	{"bezier/icdf-shared", 6},
	{"logsumexp", 2},
	{"binomial/sample", 10},
	{"binomial/sample-shared", 8},
	{"binomial/log_prob", 2.5},
	{"binomial/cdf", 8},
}

// HasTarget reports whether a workload in a type is one of the [Targets].
func HasTarget(workload, dtype string) bool {
	return dtype == "float32" && slices.ContainsFunc(Targets, func(t Target) bool { return t.Workload == workload })
}
