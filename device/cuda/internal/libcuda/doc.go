// Package libcuda lets a program that imports gorgonia.org/cu start on a machine
// with no NVIDIA driver. It is empty without the cuda build tag.
//
// Left alone, cu links against libcuda.so.1, and its init function ends the
// process if cuInit fails. This package instead defines every driver function
// that cu uses, as a forwarder that opens the real library on first use, and a
// cuInit that always succeeds. They are plain C with no Go state, so it does not
// matter which of the two packages is initialised first.
//
// The empty archive libcuda.a is there to satisfy cu's -lcuda.
package libcuda

//go:generate go run ./gen -compat ../../compat/cuda.h -o symbols.h gorgonia.org/cu .
