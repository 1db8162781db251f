package kernels

import (
	"strconv"
	"strings"
)

// MaxRank is the most axes that an array or a call may have.
const MaxRank = 8

// A Shape is a list of extents, held by value so that calls allocate nothing.
// Extents past the rank are zero, so shapes can be compared with ==.
type Shape struct {
	Rank int
	Dims [MaxRank]int
}

// Strides are the distances, in elements, between neighbours along each axis.
// They are never negative, and zero along an axis that is broadcast.
type Strides [MaxRank]int

// ShapeOf returns the shape of at most MaxRank extents.
func ShapeOf(extents []int) (s Shape) {
	s.Rank = copy(s.Dims[:], extents)
	return s
}

// Extents returns the extents as a slice of s.
func (s *Shape) Extents() []int { return s.Dims[:s.Rank] }

// Len returns the number of elements.
func (s *Shape) Len() int { return Product(s.Extents()) }

// Product returns the number of elements in a block with these extents.
func Product(extents []int) int {
	n := 1
	for _, extent := range extents {
		n *= extent
	}
	return n
}

// RowMajor returns the strides of a contiguous array of this shape.
func (s *Shape) RowMajor() (strides Strides) {
	for axis, step := s.Rank-1, 1; axis >= 0; axis-- {
		strides[axis] = step
		step *= s.Dims[axis]
	}
	return strides
}

// Contiguous reports whether strides lay the elements out in row-major order with no gaps.
func (s *Shape) Contiguous(strides *Strides) bool {
	for axis, step := s.Rank-1, 1; axis >= 0; axis-- {
		if s.Dims[axis] > 1 && strides[axis] != step {
			return s.Len() == 0
		}
		step *= s.Dims[axis]
	}
	return true
}

// Offset returns where strides put the element with the given row-major index.
func (s *Shape) Offset(index int, strides *Strides) int {
	offset := 0
	for axis := s.Rank - 1; axis > 0; axis-- {
		offset += index % s.Dims[axis] * strides[axis]
		index /= s.Dims[axis]
	}
	return offset + index*strides[0]
}

// String writes the shape as NumPy does: (), (3,) or (4, 5).
func (s Shape) String() string {
	extents := make([]string, s.Rank)
	for axis := range extents {
		extents[axis] = strconv.Itoa(s.Dims[axis])
	}
	if s.Rank == 1 {
		return "(" + extents[0] + ",)"
	}
	return "(" + strings.Join(extents, ", ") + ")"
}

// Copy copies a host array of the given shape and element size between two layouts.
func Copy(dst, src *View, shape *Shape, size int) {
	rows, run := *shape, 1
	for last := rows.Rank - 1; last >= 0; last-- {
		if rows.Dims[last] > 1 && (dst.Strides[last] != run || src.Strides[last] != run) {
			break
		}
		run *= rows.Dims[last]
		rows.Rank = last
	}
	if run == 0 {
		return
	}
	for row := range rows.Len() {
		to, from := rows.Offset(row, &dst.Strides), rows.Offset(row, &src.Strides)
		copy(dst.Host[to*size:], src.Host[from*size:(from+run)*size])
	}
}
