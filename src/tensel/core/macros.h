// Compiler attributes that the headers share.
#pragma once

#ifdef __CUDACC__
#define TENSEL_HOST_DEVICE __host__ __device__
#else
#define TENSEL_HOST_DEVICE
#endif

#define TENSEL_ALWAYS_INLINE inline __attribute__((always_inline))
#define TENSEL_NOINLINE __attribute__((noinline))
/// GCC takes the code behind many tests to be cold, and there copies with slow string instructions.
#define TENSEL_HOT __attribute__((hot))
