package packed

import (
	"io"
	"slices"

	"github.com/distkern/distkern/cmd/distkern/internal/source"
	"github.com/distkern/distkern/internal/hostmem"
	"github.com/distkern/distkern/kernels"
)

// A band has about bandBytes, but at least bandRows, so that each read from the file is worth its cost.
var bandBytes, bandRows = 8 << 20, 256

// A transposer shows a Fortran-order array as its bytes in C order. It holds a band
// of rows, a row being one step along the first axis.
type transposer struct {
	Layout
	data io.ReaderAt

	band  []byte
	start int64 // where the band is, in C order
}

func newTransposer(layout Layout, data io.ReaderAt) *transposer {
	return &transposer{Layout: layout, data: data}
}

func (t *transposer) ReadAt(dst []byte, offset int64) (done int, _ error) {
	for done < len(dst) {
		if offset < t.start || offset >= t.start+int64(len(t.band)) {
			if err := t.load(offset); err != nil {
				return done, err
			}
		}
		n := copy(dst[done:], t.band[offset-t.start:])
		done, offset = done+n, offset+int64(n)
	}
	return done, nil
}

// load reads the band that holds an offset, a group of columns at a time.
func (t *transposer) load(offset int64) (err error) {
	columns, width := kernels.Product(t.Shape[1:]), t.width()
	rows := max(bandBytes/(columns*width), bandRows)
	first := int(offset/int64(columns*width)) / rows * rows
	rows = min(rows, t.Shape[0]-first)
	if cap(t.band) < rows*columns*width {
		if t.band, err = hostmem.Bytes(rows * columns * width); err != nil {
			return err
		}
	}
	t.band, t.start = t.band[:rows*columns*width], int64(first)*int64(columns*width)

	group := min(columns, max(16, 1<<15/rows))
	stored, places := make([]byte, group*rows*width), make([]int, 0, group)
	for column := 0; column < columns; column += group {
		places = places[:0]
		for i := column; i < min(column+group, columns); i++ {
			places = append(places, t.placeInRow(i))
		}
		run := rows * width
		if rows == t.Shape[0] { // whole columns follow one another
			run *= len(places)
		}
		at := (int64(column)*int64(t.Shape[0]) + int64(first)) * int64(width)
		for part := range slices.Chunk(stored[:len(places)*rows*width], run) {
			if n, err := t.data.ReadAt(part, at); n < len(part) {
				t.band = t.band[:0]
				return err
			}
			at += int64(t.Shape[0]) * int64(width)
		}
		scatters[width](t.band, stored, places, rows)
	}
	return nil
}

// placeInRow turns a column's number in the file into its number in C order.
func (t *transposer) placeInRow(column int) (place int) {
	for _, extent := range t.Shape[1:] {
		place, column = place*extent+column%extent, column/extent
	}
	return place
}

var scatters = map[int]func(band, stored []byte, places []int, rows int){
	1: scatter[uint8], 2: scatter[uint16], 4: scatter[uint32], 8: scatter[uint64],
}

func scatter[N source.Number](band, stored []byte, places []int, rows int) {
	to, from := view[N](band), view[N](stored)
	for row := range rows {
		line := to[row*(len(to)/rows):]
		for column, place := range places {
			line[place] = from[column*rows+row]
		}
	}
}
