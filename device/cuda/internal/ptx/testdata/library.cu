// CUDA's own mathematics and integer division, as nvcc expands them: code that
// was not written with the simulator in mind.
#include <cstdint>

#define ELEMENTWISE(name, T, expression)                                                   \
  extern "C" __global__ void name(T *out, const T *__restrict__ xs, const T *__restrict__ ys, \
                                  int64_t n) {                                             \
    int64_t stride = int64_t(gridDim.x) * blockDim.x;                                      \
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += stride) { \
      T x = xs[i], y = ys[i];                                                              \
      out[i] = expression;                                                                 \
    }                                                                                      \
  }

ELEMENTWISE(exp_f32, float, expf(x + y))
ELEMENTWISE(expm1_f32, float, expm1f(x + y))
ELEMENTWISE(log_f32, float, logf(x + y))
ELEMENTWISE(lgamma_f32, float, lgammaf(x + y))
ELEMENTWISE(sin_f32, float, sinf(x + y))
ELEMENTWISE(pow_f32, float, powf(x, y))
ELEMENTWISE(exp_f64, double, exp(x + y))
ELEMENTWISE(log1p_f64, double, log1p(x + y))
ELEMENTWISE(lgamma_f64, double, lgamma(x + y))
ELEMENTWISE(sin_f64, double, sin(x + y))
ELEMENTWISE(pow_f64, double, pow(x, y))
ELEMENTWISE(div_s64, int64_t, x / y)
ELEMENTWISE(rem_u64, uint64_t, x % y)
ELEMENTWISE(div_constant_s64, int64_t, x / 7 + y % 1000003)
ELEMENTWISE(div_constant_s16, int16_t, x / 7 + y % 11)
