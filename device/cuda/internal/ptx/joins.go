package ptx

import "slices"

// findJoins sets the join of every branch to its immediate post-dominator, by
// Cooper, Harvey and Kennedy's iteration on the reversed flow graph.
func findJoins(steps []step) {
	end := len(steps)
	successors := make([][]int, end)
	predecessors := make([][]int, end+1)
	for pc, s := range steps {
		switch s.kind {
		case branchStep:
			successors[pc] = []int{s.target}
		case exitStep:
			successors[pc] = []int{end}
		}
		if successors[pc] == nil || s.guard != 0 {
			successors[pc] = append(successors[pc], pc+1)
		}
		for _, next := range successors[pc] {
			predecessors[next] = append(predecessors[next], pc)
		}
	}

	order, rank := postorder(end, predecessors)
	join := slices.Repeat([]int{nowhere}, end+1)
	join[end] = end
	nearestCommon := func(a, b int) int {
		for a != b {
			if rank[a] < rank[b] {
				a = join[a]
			} else {
				b = join[b]
			}
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for _, pc := range slices.Backward(order[:len(order)-1]) {
			common := nowhere
			for _, next := range successors[pc] {
				switch {
				case join[next] == nowhere: // not reached yet
				case common == nowhere:
					common = next
				default:
					common = nearestCommon(common, next)
				}
			}
			changed = changed || join[pc] != common
			join[pc] = common
		}
	}

	for pc := range steps {
		if steps[pc].join = join[pc]; join[pc] == end {
			steps[pc].join = nowhere
		}
	}
}

// postorder lists the nodes that root reaches, root last, and gives each one's place.
func postorder(root int, edges [][]int) (order, rank []int) {
	rank = make([]int, len(edges))
	seen := make([]bool, len(edges))
	var visit func(node int)
	visit = func(node int) {
		seen[node] = true
		for _, next := range edges[node] {
			if !seen[next] {
				visit(next)
			}
		}
		rank[node] = len(order)
		order = append(order, node)
	}
	visit(root)
	return order, rank
}
