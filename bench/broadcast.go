package bench

import "slices"

// A pattern lays a workload's items out as a matrix. Its name gives the shape of the
// parameters and then that of the values.
type pattern struct {
	name               string
	columns            int
	parameters, values axes
}

// axes are those of the matrix along which an input varies.
type axes struct{ down, across bool }

var (
	matrix = axes{down: true, across: true}
	column = axes{down: true}
	row    = axes{across: true}
	scalar = axes{}
)

// Rows of 3 are shorter than any vector, and rows of 129 leave one element over.
var patterns = []pattern{
	{"(n, 3) by (n, 3)", 3, matrix, matrix},
	{"(1, 1) by (n, 129)", 129, scalar, matrix},
	{"(n, 129) by (1, 1)", 129, matrix, scalar},
	{"(1, 3) by (n, 3)", 3, row, matrix},
	{"(1, 129) by (n, 129)", 129, row, matrix},
	{"(n, 1) by (n, 3)", 3, column, matrix},
	{"(n, 1) by (n, 129)", 129, column, matrix},
	{"(n, 1) by (1, 3)", 3, column, row},
	{"(1, 3) by (n, 1)", 3, row, column},
}

func (a axes) shape(rows, columns int) []int {
	if !a.down {
		rows = 1
	}
	if !a.across {
		columns = 1
	}
	return []int{rows, columns}
}

// broadcast returns about as many items in the named pattern, or l itself if none has the name.
func (l layout) broadcast(name string) layout {
	i := slices.IndexFunc(patterns, func(p pattern) bool { return p.name == name })
	if i < 0 {
		return l
	}
	p := patterns[i]
	n := rows(l.items, p.columns)
	batch := p.parameters.shape(n, p.columns)
	if l.row {
		batch = append(batch, l.logits[len(l.logits)-1])
	}
	l.logits, l.values, l.items = batch, p.values.shape(n, p.columns), n*p.columns
	return l
}
