package main

import (
	"fmt"
	"strings"

	"github.com/distkern/distkern/bench/benchfmt"
)

func targetTable(all records) string {
	t := newTable("Workload", "distkern:", "Fastest stock:", "Fastest of all:", "Lead:", "Target:", "Verdict", "A faster peer, added:")
	standard := all.in(benchfmt.SweepStandard)
	for _, target := range benchfmt.Targets {
		for _, ours := range standard.ours().of(target.Workload).typed("float32") {
			rival, added, outcome := targetRival(standard, ours), standard.like(ours).added(true).fastest(), "unmeasured"
			if rival != nil {
				outcome = map[bool]string{true: "met", false: "MISSED"}[target.Met(ours.Result, rival.Result)]
				if added != nil && added.NsPerItem >= rival.NsPerItem {
					added = nil
				}
			}
			stock := targetRival(standard.peers("stock"), ours)
			t.add(code(ours.Workload), timeCell(&ours), timeCell(stock), timeCell(rival), ratioCell(rival, &ours),
				fmt.Sprintf("%gx", target.Lead), outcome, timeCell(added))
		}
	}
	return t.String()
}

func peerTable(all records, dtype string) string {
	t := newTable("Workload", "distkern:", "Of copy:", "Fastest stock:", "Lead:", "Fastest tuned:", "Lead:")
	standard := all.in(benchfmt.SweepStandard).typed(dtype)
	copied := standard.of(benchfmt.Copy).fastest()
	for _, ours := range standard.ours() {
		stock, tuned := standard.like(ours).peers("stock").fastest(), standard.like(ours).peers("tuned").fastest()
		share, mark := "", ""
		if copied != nil {
			share = fmt.Sprintf("%.0f%%", 100*ours.Bandwidth()/copied.Bandwidth())
		}
		if tuned != nil && tuned.Added {
			mark = " *"
		}
		t.add(code(ours.Workload), timeCell(&ours), share, timeCell(stock), ratioCell(stock, &ours), timeCell(tuned)+mark, ratioCell(tuned, &ours))
	}
	return t.String()
}

func accuracyTable(all records) string {
	t := newTable("Operation", "Rows:", "distkern:", "PyTorch:", "JAX:", "SciPy:", "gonum:", "Tuned:")
	accuracy := all.in(benchfmt.SweepAccuracy)
	for _, workload := range accuracy.ours().workloads() {
		scores := accuracy.of(workload)
		stock := scores.peers("stock")
		cells := []string{code(workload), inBothTypes(scores.ours(), func(r records) string { return fmt.Sprint(r[0].Rows) })}
		for _, contender := range []records{scores.ours(), stock.by("torch"), stock.by("jax.jit"), stock.by("scipy"), stock.by("gonum"), scores.peers("tuned")} {
			cells = append(cells, inBothTypes(contender, percentWithin))
		}
		t.add(cells...)
	}
	return t.String()
}

// percentWithin rounds down, so that 100 means every row.
func percentWithin(scores records) string {
	rows, within := 0, 0
	for _, score := range scores {
		rows, within = rows+score.Rows, within+score.Within
	}
	return fmt.Sprint(100 * within / rows)
}

// inBothTypes returns a cell of "float32 / float64", or an empty one if there are no records.
func inBothTypes(all records, figure func(records) string) string {
	if len(all) == 0 {
		return ""
	}
	figures := []string{"-", "-"}
	for i, dtype := range dtypes {
		if typed := all.typed(dtype); len(typed) > 0 {
			figures[i] = figure(typed)
		}
	}
	return strings.Join(figures, " / ")
}
