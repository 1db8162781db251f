package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGenerate(t *testing.T) {
	const headers = `
/* CUresult CUDAAPI cuMemFree(int commentedOut); */
CUresult CUDAAPI cuInit(unsigned int Flags);
CUresult CUDAAPI cuMemFree(CUdeviceptr dptr);
CUresult CUDAAPI cuCtxSynchronize(void);
CUresult CUDAAPI cuUnused(int x);
__CUDA_DEPRECATED CUresult CUDAAPI cuLoad(const char* name,
                                          unsigned int n, void **values);
    CUresult CUDAAPI cuMemFree(CUdeviceptr_v1 obsolete);`
	const source = `
C.cuInit(0); C.cuMemFree(p); C.cuMemFree(q); cuOwnHelper(1)
// C.cuUnused(1)
return cuLoad(s, 0, 0) || cuCtxSynchronize();`

	banner, lines, _ := strings.Cut(generate(headers, source), "\n\n")
	assert.Regexp(t, `^// Code generated .* DO NOT EDIT\.$`, banner)
	assert.Equal(t, `FORWARD(cuCtxSynchronize, (void), ())
FORWARD(cuLoad, (const char *a0, unsigned int a1, void **a2), (a0, a1, a2))
FORWARD(cuMemFree, (CUdeviceptr a0), (a0))
`, lines)
}
