package main

import (
	"fmt"
	"slices"

	"github.com/distkern/distkern/bench/benchfmt"
)

// A row is a result of ours or, if it names one, of a peer.
type row struct{ benchfmt.Result }

func (r row) label() string {
	if r.Degree != 0 {
		return fmt.Sprintf("%s (--degree %d)", r.Workload, r.Degree)
	}
	return r.Workload
}

func (r row) onGPU() bool    { return benchfmt.Hardware(r.Device) == "cuda" }
func (r row) resident() bool { return r.onGPU() && !r.Host }

// competesWith reports whether a peer did the same work, with its operands in the same
// place. Auto could have taken either kind of hardware, so it faces both.
func (r row) competesWith(peer row) bool {
	return peer.Workload == r.Workload && peer.DType == r.DType && peer.Items == r.Items && peer.Degree == r.Degree &&
		peer.resident() == r.resident() && (r.Auto || peer.onGPU() == r.onGPU())
}

// fastestPeer returns the fastest of our competitors of these kinds, or nil.
func fastestPeer(ours row, rows []row, kinds ...string) *row {
	return fastest(rows, func(peer row) bool { return slices.Contains(kinds, peer.Kind) && ours.competesWith(peer) })
}

func fastest(rows []row, eligible func(row) bool) (best *row) {
	for _, r := range rows {
		if eligible(r) && (best == nil || r.NsPerItem < best.NsPerItem) {
			best = &r
		}
	}
	return best
}
