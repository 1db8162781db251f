//go:build cuda && linux && cgo

package cudriver

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/distkern/distkern/device/cuda/internal/driver"
)

// affinePTX sets words[i] = words[i]*scale + offset for i < n, over a grid and a
// block of any shape.
const affinePTX = `
.version 7.0
.target sm_50
.address_size 64

.visible .entry affine(.param .u32 scale, .param .u64 words, .param .u32 offset, .param .u32 n)
{
	.reg .pred %p<1>;
	.reg .b32 %r<16>;
	.reg .b64 %rd<3>;

	mov.u32 %r0, %ctaid.z;
	mov.u32 %r1, %nctaid.y;
	mov.u32 %r2, %ctaid.y;
	mad.lo.s32 %r0, %r0, %r1, %r2;
	mov.u32 %r1, %nctaid.x;
	mov.u32 %r2, %ctaid.x;
	mad.lo.s32 %r0, %r0, %r1, %r2;
	mov.u32 %r1, %ntid.z;
	mov.u32 %r2, %tid.z;
	mad.lo.s32 %r0, %r0, %r1, %r2;
	mov.u32 %r1, %ntid.y;
	mov.u32 %r2, %tid.y;
	mad.lo.s32 %r0, %r0, %r1, %r2;
	mov.u32 %r1, %ntid.x;
	mov.u32 %r2, %tid.x;
	mad.lo.s32 %r0, %r0, %r1, %r2;

	ld.param.u32 %r3, [n];
	setp.ge.u32 %p0, %r0, %r3;
	@%p0 bra DONE;

	ld.param.u64 %rd0, [words];
	cvta.to.global.u64 %rd0, %rd0;
	mul.wide.u32 %rd1, %r0, 4;
	add.s64 %rd2, %rd0, %rd1;
	ld.param.u32 %r4, [scale];
	ld.param.u32 %r5, [offset];
	ld.global.u32 %r6, [%rd2];
	mad.lo.s32 %r6, %r6, %r4, %r5;
	st.global.u32 [%rd2], %r6;
DONE:
	ret;
}
`

var one = driver.Dim{X: 1, Y: 1, Z: 1}

// requireGPU skips the test on a machine with no GPU, unless a driver was put on
// the library path: a stand-in that does not load must not pass for a green run.
func requireGPU(t *testing.T) {
	t.Helper()
	_, err := New().Count()
	if err == nil {
		return
	}
	for _, dir := range filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")) {
		require.NoFileExists(t, filepath.Join(dir, "libcuda.so.1"), "this driver does not work: %v", err)
	}
	t.Skipf("needs a GPU, or the stand-in driver on LD_LIBRARY_PATH: %v", err)
}

// open returns GPU 0. Closing it fails the test if the stand-in finds a leak.
func open(t *testing.T) driver.Context {
	t.Helper()
	requireGPU(t)
	gpu, err := New().Open(0)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, gpu.Close()) })
	return gpu
}

// keep acquires a resource for the length of the test.
func keep[A, R any](t *testing.T, acquire func(A) (R, error), arg A, release func(R) error) R {
	t.Helper()
	resource, err := acquire(arg)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, release(resource)) })
	return resource
}

func newStream(t *testing.T, gpu driver.Context) driver.Stream {
	t.Helper()
	return keep(t, driver.Context.NewStream, gpu, gpu.DestroyStream)
}

func loadAffine(t *testing.T, gpu driver.Context) driver.Function {
	t.Helper()
	affine, err := gpu.Function(keep(t, gpu.Load, affinePTX, gpu.Unload), "affine")
	require.NoError(t, err)
	return affine
}

func errorOf[T any](_ T, err error) error { return err }

// assertFails checks that err wraps want and names the call.
func assertFails(t *testing.T, err error, want driver.Result, call string) {
	t.Helper()
	assert.ErrorIs(t, err, want)
	assert.ErrorContains(t, err, call)
}

const childVariable = "DISTKERN_TEST_CHILD"

func isChild() bool { return os.Getenv(childVariable) != "" }

// inChild runs body in a new process with env added, for tests that need a driver
// not yet loaded or that ruin it. It returns the child's output, or in the child
// does not return.
func inChild(t *testing.T, env []string, body func()) string {
	t.Helper()
	const finished = "the child finished"
	if isChild() {
		body()
		t.Skip(finished)
	}
	// A hung collector would also stop the child's own -test.timeout.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	self, err := os.Executable()
	require.NoError(t, err)
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	child := exec.CommandContext(ctx, self, "-test.v", "-test.run="+pattern)
	child.Env = append(append(os.Environ(), childVariable+"=1"), env...)
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	if !strings.Contains(string(output), finished) {
		require.Contains(t, string(output), "--- SKIP", "the child ran no test")
		t.Skipf("the child skipped:\n%s", output)
	}
	return string(output)
}
