package csv

import (
	"io"
	"runtime"
	"strconv"
	"sync"

	"github.com/distkern/distkern/kernels"
)

// pieceLength is how many elements are worth a goroutine.
const pieceLength = 1 << 14

type writer[T kernels.Element] struct {
	out     io.Writer
	columns int
	written int
	batch   []T
	texts   [][]byte // one for each piece of a batch
}

// NewWriter writes the elements it is given in the shortest digits that read back exactly:
// a vector one value a line, and any higher rank one run of its last axis a line.
// Close leaves w open.
func NewWriter(w io.Writer, dtype kernels.DType, shape []int) io.WriteCloser {
	columns := 1
	if len(shape) > 1 {
		columns = max(1, shape[len(shape)-1])
	}
	texts := make([][]byte, min(runtime.GOMAXPROCS(0), 8))
	switch dtype {
	case kernels.Float32:
		return &writer[float32]{out: w, columns: columns, texts: texts}
	case kernels.Float64:
		return &writer[float64]{out: w, columns: columns, texts: texts}
	}
	return &writer[int64]{out: w, columns: columns, texts: texts}
}

func (w *writer[T]) Write(data []byte) (int, error) {
	full := len(w.texts) * pieceLength
	for rest := kernels.Elements[T](data); len(rest) > 0; {
		if len(w.batch) == full {
			if err := w.flush(); err != nil {
				return len(data) - len(kernels.Bytes(rest)), err
			}
		}
		n := min(len(rest), full-len(w.batch))
		w.batch, rest = append(w.batch, rest[:n]...), rest[n:]
	}
	return len(data), w.flush() // so that a later failure leaves whole rows
}

func (w *writer[T]) Close() error { return nil }

func (w *writer[T]) flush() error {
	texts := w.texts[:(len(w.batch)+pieceLength-1)/pieceLength]
	var pieces sync.WaitGroup
	for i := range texts {
		start := i * pieceLength
		pieces.Go(func() { texts[i] = w.format(texts[i][:0], start, min(start+pieceLength, len(w.batch))) })
	}
	pieces.Wait()
	w.written, w.batch = w.written+len(w.batch), w.batch[:0]
	for _, text := range texts {
		if _, err := w.out.Write(text); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer[T]) format(text []byte, start, end int) []byte {
	bits := 8 * kernels.DTypeOf[T]().Size()
	column := (w.written + start) % w.columns
	for _, value := range w.batch[start:end] {
		if isCount[T]() {
			text = strconv.AppendInt(text, int64(value), 10)
		} else {
			text = strconv.AppendFloat(text, float64(value), 'g', -1, bits)
		}
		if column++; column < w.columns {
			text = append(text, ',')
		} else {
			text, column = append(text, '\n'), 0
		}
	}
	return text
}
