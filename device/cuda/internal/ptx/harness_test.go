package ptx

import (
	"encoding/binary"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// A rig is one kernel and the memory to run it on.
type rig struct {
	testing.TB
	Memory
	kernel *Kernel
}

func newRig(t testing.TB, text, name string) *rig {
	t.Helper()
	module, err := Parse(text)
	require.NoError(t, err)
	kernel, err := module.Kernel(name)
	require.NoError(t, err)
	return &rig{TB: t, kernel: kernel}
}

func testdata(t testing.TB, file string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	return string(text)
}

const header = ".version 7.0\n.target sm_50\n.address_size 64\n"

// snippetLine is the line on which the body of a snippet starts.
const snippetLine = 8

// snippet wraps a body in a kernel k, with its one parameter in %data and %tid.x in %t.
func snippet(body string) string {
	return header + `.const .b32 table[2] = {7}; .extern .shared .b8 dynamic[];
.entry k(.param .u64 data) .maxntid 64, 2, 1 {
.reg .pred %p<4>; .reg .b32 %r<8>, %t; .reg .b64 %d, %a, %b, %c, %data;
ld.param.u64 %data, [data]; mov.u32 %t, %tid.x;
` + body + "\n}"
}

func row(n int) Dim { return Dim{n, 1, 1} }

func linear(blocks, threads int, args ...uint64) Launch {
	return Launch{Grid: row(blocks), Block: row(threads), Args: args}
}

func (r *rig) run(l Launch) Counts {
	r.Helper()
	counts, err := r.kernel.Run(&r.Memory, l)
	require.NoError(r, err)
	return counts
}

func upload[T any](r *rig, values ...T) uint64 {
	r.Helper()
	data, err := binary.Append(nil, binary.LittleEndian, values)
	require.NoError(r, err)
	address := r.Alloc(len(data))
	require.NoError(r, r.Write(address, data))
	return address
}

func download[T any](r *rig, address uint64, n int) []T {
	r.Helper()
	values := make([]T, n)
	data := make([]byte, binary.Size(values))
	require.NoError(r, r.Read(data, address))
	_, err := binary.Decode(data, binary.LittleEndian, values)
	require.NoError(r, err)
	return values
}

func tabulate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}
