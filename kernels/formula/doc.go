// Package formula is the mathematics, written once: one element's work, in plain
// Go. It is not promised API.
//
// The portable back end calls these functions as they stand. Package gen
// translates them to CUDA and to AVX-512 and AVX2 assembly, and its doc lists the
// subset of Go that they keep to. Two habits follow from the translation:
//
//   - A vector runs the body of an if only when some lane needs it, but always
//     runs what follows. Rare and costly cases therefore go inside an if.
//   - a*b + c is rounded once on the translated targets, and on the portable path
//     as Go chooses. Formulas must be accurate either way. The Binomial's sampler is
//     strict instead: it gives the same bits everywhere, since each of its products
//     is in a MulAdd or a conversion before it is added. The translator checks that.
//
// Error bounds are in units of the last place of the result, and the tests hold
// each function to the bound in its comment. In float32 a GPU replaces a few small
// functions with its approximate instructions, in kernels/cuda/replacements.cuh.
package formula
