package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A table is Markdown. A heading that ends in a colon is over numbers.
type table struct {
	headings []string
	rows     [][]string
}

func newTable(headings ...string) *table { return &table{headings: headings} }

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) String() string {
	if len(t.rows) == 0 {
		return "Not measured in this run.\n"
	}
	var headings, rules []string
	for _, heading := range t.headings {
		text, numeric := strings.CutSuffix(heading, ":")
		headings, rules = append(headings, text), append(rules, map[bool]string{false: "---", true: "--:"}[numeric])
	}
	var text strings.Builder
	for _, cells := range append([][]string{headings, rules}, t.rows...) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
	}
	return text.String()
}

func code(name string) string { return "`" + name + "`" }

// digits gives three significant digits, or more where that saves an exponent.
func digits(x float64) string {
	if x >= 99.95 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return fmt.Sprintf("%#.3g", x)
}

func times(ratio float64) string { return digits(ratio) + "x" }

// The cells below are empty for a record that is missing.

func timeCell(r *record) string {
	switch {
	case r == nil:
		return ""
	case r.Peer != "":
		return fmt.Sprintf("%s (%s)", digits(r.NsPerItem), r.Peer)
	}
	return digits(r.NsPerItem)
}

func ratioCell(r, over *record) string {
	if r == nil || over == nil {
		return ""
	}
	return times(r.NsPerItem / over.NsPerItem)
}
