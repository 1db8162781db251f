package npy

import (
	"errors"
	"io"
	"math"

	"github.com/distkern/distkern/cmd/distkern/internal/packed"
	"github.com/distkern/distkern/cmd/distkern/internal/source"
)

// UnknownSize is the size of a stream whose end cannot be seen.
const UnknownSize = math.MaxInt64

// Open reads a file's header, and checks that the file holds the array that it describes.
func Open(file *io.SectionReader) (source.Array, error) {
	rest := &io.LimitedReader{R: file, N: file.Size()}
	layout, err := readLayout(rest)
	if err != nil {
		return nil, err
	}
	return open(layout, io.NewSectionReader(file, file.Size()-rest.N, rest.N))
}

// OpenStream is Open for a file that can be read only once. It has spool keep one in Fortran order.
func OpenStream(file io.Reader, size int64, spool func(io.Reader) (*io.SectionReader, error)) (source.Array, error) {
	rest := &io.LimitedReader{R: file, N: size}
	layout, err := readLayout(rest)
	if err != nil {
		return nil, err
	}
	if !layout.Fortran {
		return packed.NewStream(layout, file, func() error { return checkRest(file) }), nil
	}
	data, err := spool(file)
	if err != nil {
		return nil, err
	}
	if err := layout.Check(data.Size()); err != nil {
		return nil, err
	}
	return open(layout, data)
}

func readLayout(file *io.LimitedReader) (packed.Layout, error) {
	layout, err := readHeader(file)
	if err == nil {
		err = layout.Check(file.N)
	}
	return layout, err
}

func open(layout packed.Layout, data *io.SectionReader) (source.Array, error) {
	if err := checkRest(io.NewSectionReader(data, layout.Bytes(), int64(len(Magic)))); err != nil {
		return nil, err
	}
	return packed.NewSeeker(layout, data), nil
}

// checkRest ignores bytes after the array, as NumPy does, unless they start another:
// a result for only the first would pass for one of the whole file. Reaching the end
// also has a compressed stream check its sum.
func checkRest(rest io.Reader) error {
	next, err := io.ReadAll(io.LimitReader(rest, int64(len(Magic))))
	if string(next) == Magic {
		return errors.New("another array follows the first; a file must hold only one")
	}
	return err
}
