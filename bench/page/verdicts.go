package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/distkern/distkern/bench/benchfmt"
)

// The demands, other than [benchfmt.Targets] and [benchfmt.Cliff].
const (
	stockLead    = 2
	avx2Slowdown = 2.5
	oneElementNs = 150
)

// A verdict says how the figures stand against one demand.
type verdict struct {
	name, demand string
	judged       int
	misses       []miss
}

type miss struct{ workload, dtype, how string }

func (v *verdict) weigh(r record, met bool, format string, args ...any) {
	if v.judged++; !met {
		v.misses = append(v.misses, miss{r.Workload, r.DType, fmt.Sprintf(format, args...)})
	}
}

func judge(all records) []verdict {
	return []verdict{targets(all), overStock(all), overTuned(all), avx2(all), portable(all), oneElement(all), cliffs(all)}
}

// targetRival returns the fastest of the peers that the targets were set against.
func targetRival(standard records, ours record) *record {
	return standard.like(ours).peers("stock", "tuned").added(false).fastest()
}

func targets(all records) verdict {
	v := verdict{name: "Targets", demand: fmt.Sprintf("Each of %d float32 workloads has its own lead over the fastest peer", len(benchfmt.Targets))}
	standard := all.in(benchfmt.SweepStandard)
	for _, target := range benchfmt.Targets {
		for _, ours := range standard.ours().of(target.Workload).typed("float32") {
			if peer := targetRival(standard, ours); peer != nil {
				v.weigh(ours, target.Met(ours.Result, peer.Result), "%.4gx over %s, for %gx", peer.NsPerItem/ours.NsPerItem, peer.Peer, target.Lead)
			}
		}
	}
	return v
}

// weighRest weighs the lead of each workload that has no target of its own.
func (v verdict) weighRest(all, rivals records, enough func(lead float64) bool) verdict {
	rivals = rivals.in(benchfmt.SweepStandard)
	for _, ours := range all.in(benchfmt.SweepStandard).ours() {
		if peer := rivals.like(ours).fastest(); peer != nil && !benchfmt.HasTarget(ours.Workload, ours.DType) {
			lead := peer.NsPerItem / ours.NsPerItem
			v.weigh(ours, enough(lead), "%s over %s", times(lead), peer.Peer)
		}
	}
	return v
}

func overStock(all records) verdict {
	v := verdict{name: "Stock peers", demand: fmt.Sprintf("Every other workload, and all in float64, is %dx the fastest stock peer", stockLead)}
	return v.weighRest(all, all.peers("stock"), func(lead float64) bool { return lead >= stockLead })
}

func overTuned(all records) verdict {
	v := verdict{name: "Tuned peers", demand: "In float64, the targets' workloads are ahead of their tuned peers"}
	return v.weighRest(all, all.peers("tuned").added(false), func(lead float64) bool { return lead > 1 })
}

func avx2(all records) verdict {
	v := verdict{name: "AVX2", demand: fmt.Sprintf("AVX2 takes at most %gx the time of AVX-512", avx2Slowdown)}
	avx512 := all.in(benchfmt.SweepStandard).on("cpu:avx512")
	for _, narrow := range all.in(benchfmt.SweepAVX2) {
		if wide := avx512.like(narrow).fastest(); wide != nil {
			slowdown := narrow.NsPerItem / wide.NsPerItem
			v.weigh(narrow, slowdown <= avx2Slowdown, "%s", times(slowdown))
		}
	}
	return v
}

func portable(all records) verdict {
	v := verdict{name: "Portable", demand: "The portable path is no slower than `ref` or gonum"}
	scalar := all.in(benchfmt.SweepScalar)
	rivals := slices.Concat(scalar.on("ref"), scalar.by("gonum"))
	for _, ours := range scalar.on("cpu:portable") {
		if rival := rivals.like(ours).fastest(); rival != nil {
			slowdown := ours.NsPerItem / rival.NsPerItem
			v.weigh(ours, slowdown <= 1, "%s the time of %s", times(slowdown), cmp.Or(rival.Peer, rival.Device))
		}
	}
	return v
}

func oneElement(all records) verdict {
	v := verdict{name: "One element", demand: fmt.Sprintf("An elementwise call on one element takes under %d ns, and allocates nothing", oneElementNs)}
	for _, r := range all.in(benchfmt.SweepOneItem) {
		if r.Elementwise {
			allocations := ""
			if r.Allocations > 0 {
				allocations = fmt.Sprintf(" and %d allocations", r.Allocations)
			}
			v.weigh(r, r.NsPerItem < oneElementNs && r.Allocations == 0, "%s ns%s", digits(r.NsPerItem), allocations)
		}
	}
	return v
}

func cliffs(all records) verdict {
	v := verdict{name: "Cliffs", demand: fmt.Sprintf("No input costs over %dx its ordinary neighbour for each item", benchfmt.Cliff)}
	for _, r := range all {
		if r.Neighbour > 0 {
			v.weigh(r, r.OverNeighbour() <= benchfmt.Cliff, "%s", overNeighbour(r))
		}
	}
	return v
}

func overNeighbour(r record) string { return factor(r) + ": " + times(r.OverNeighbour()) }

// factor says what sets a record apart from its neighbour.
func factor(r record) string {
	switch {
	case r.Sweep == benchfmt.SweepDegree:
		return fmt.Sprintf("degree %d", degree(r))
	case r.Sweep == benchfmt.SweepLength:
		return fmt.Sprintf("%d items", r.Items)
	case r.TotalCount != 0:
		return fmt.Sprintf("n = %g", float64(r.TotalCount))
	case r.Form != "":
		return r.Inputs + " as " + r.Form
	}
	return r.Inputs + r.Broadcast
}

func degree(r record) int { return cmp.Or(r.Degree, benchfmt.DefaultDegree) }

func (v verdict) outcome() string {
	switch {
	case v.judged == 0:
		return "unmeasured"
	case len(v.misses) == 0:
		return fmt.Sprintf("met by all %d", v.judged)
	}
	return fmt.Sprintf("MISSED by %d of %d", len(v.misses), v.judged)
}

func summary(verdicts []verdict) string {
	t := newTable("Goal", "Demand", "Verdict")
	for _, v := range verdicts {
		t.add(v.name, v.demand, v.outcome())
	}
	return t.String()
}

// misses gives each verdict that has any a table, with a line for each workload.
func misses(verdicts []verdict) string {
	var text strings.Builder
	for _, v := range verdicts {
		var workloads []string
		how := map[[2]string][]string{}
		for _, m := range v.misses {
			if !slices.Contains(workloads, m.workload) {
				workloads = append(workloads, m.workload)
			}
			key := [2]string{m.workload, m.dtype}
			how[key] = append(how[key], m.how)
		}
		t := newTable("Workload", "float32", "float64")
		for _, workload := range workloads {
			in := func(dtype string) string { return strings.Join(how[[2]string{workload, dtype}], "; ") }
			t.add(code(workload), in("float32"), in("float64"))
		}
		if len(workloads) > 0 {
			fmt.Fprintf(&text, "### Missed: %s\n\n%s\n", v.name, t)
		}
	}
	return text.String()
}
