// Kernels whose threads diverge, meet again and exchange values.
#include <cstdint>

constexpr unsigned whole_warp = 0xffffffff;

// block_sum adds each block's share of xs to total, four values to a load.
extern "C" __global__ void __launch_bounds__(256) block_sum(int *total, const int4 *__restrict__ xs, int n) {
  __shared__ int warp_sums[8];
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int4 x = xs[i];
    sum += x.x + x.y + x.z + x.w;
  }
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(whole_warp, sum, step);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int w = 1; w < blockDim.x / 32; w++) sum += warp_sums[w];
    atomicAdd(total, sum);
  }
}

// reverse mirrors each block's values through dynamic shared memory.
extern "C" __global__ void reverse(double *xs) {
  extern __shared__ double staged[];
  xs += blockIdx.x * blockDim.x;
  staged[threadIdx.x] = xs[threadIdx.x];
  __syncthreads();
  __stcs(xs + threadIdx.x, staged[blockDim.x - 1 - threadIdx.x]);
}

// collatz counts each thread's steps to 1, and sums the counts in groups of eight.
extern "C" __global__ void collatz(unsigned *sums) {
  unsigned steps = 0;
  for (uint64_t x = threadIdx.x + 1; x != 1; steps++) x = x % 2 ? 3 * x + 1 : x / 2;
  for (int step = 4; step > 0; step /= 2) steps += __shfl_xor_sync(whole_warp, steps, step, 8);
  sums[threadIdx.x] = steps;
}

// exchange writes seven rows of 32: three shuffles, three votes and a divergent half's mask.
extern "C" __global__ void exchange(unsigned *out, int width) {
  unsigned lane = threadIdx.x;
  out += lane;
  out[0] = __shfl_sync(whole_warp, lane, 3, width);
  out[32] = __shfl_up_sync(whole_warp, lane, 2, width);
  out[64] = __shfl_down_sync(whole_warp, lane, 2, width);
  out[96] = __ballot_sync(whole_warp, lane % 3 == 0);
  out[128] = __any_sync(whole_warp, lane == 5);
  out[160] = __all_sync(whole_warp, lane != 5);
  out[192] = lane < 16 ? __shfl_xor_sync(0xffff, lane, 1) : 0;
}

// first_negative keeps the least index of a negative value.
extern "C" __global__ void first_negative(unsigned long long *first, const float *xs) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (__ldcs(xs + i) < 0) atomicMin(first, i);
}

// place writes each thread's rank in a three-dimensional launch.
extern "C" __global__ void place(unsigned *out) {
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned rank = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[rank] = rank;
}

__constant__ float halves[4] = {0.5f, 1.5f, 2.5f, 3.5f};
__device__ const float tens[4] = {10, 20, 30, 40};

__device__ __noinline__ float2 ends(const float *xs, int n) { return {xs[0], xs[n - 1]}; }

// spaces hands one function a pointer into each kind of memory.
extern "C" __global__ void spaces(float2 *out, int n) {
  __shared__ float in_block[4];
  float in_thread[4];
  for (int i = 0; i < n; i++) in_thread[i] = threadIdx.x * 100 + i;
  in_block[threadIdx.x] = -float(threadIdx.x);
  __syncthreads();
  const float *choices[] = {halves, tens, in_block, in_thread};
  out[threadIdx.x] = ends(choices[threadIdx.x], n);
}
