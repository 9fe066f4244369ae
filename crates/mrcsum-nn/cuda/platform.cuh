// What the kernels need of a GPU. emulator.cpp gives the same on a CPU.
#pragma once

#include <math.h>
#include <stdint.h>

#ifndef MRCSUM_EMULATOR

#include <cuda_bf16.h>
#include <cuda_fp16.h>

using f16 = __half;
using bf16 = __nv_bfloat16;

#define DEVICE __device__ __forceinline__
#define KERNEL(name, Arguments, ...) \
    extern "C" __global__ void __launch_bounds__(128) name(const Arguments a) { __VA_ARGS__(a); }
#define HAS_TENSOR_CORES (__CUDA_ARCH__ >= 800)

#if HAS_TENSOR_CORES
// c += a b for a warp's 16 x 16 and 16 x 8 matrices, spread over its lanes as the PTX manual says.
#define MMA(T, NAME)                                                                        \
    DEVICE void mma(const T*, float (&c)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) { \
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." NAME "." NAME ".f32 "                  \
            "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                         \
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])                                \
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));            \
    }
MMA(f16, "f16")
MMA(bf16, "bf16")
#endif

#endif

using f32 = float;

constexpr int WARP = 32;

DEVICE int lane() { return threadIdx.x % WARP; }

DEVICE int warp() { return threadIdx.x / WARP; }

// The sum, given to each, over every aligned run of `lanes` lanes.
DEVICE float sum_lanes(float value, int lanes = WARP) {
    for (int step = lanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
    return value;
}

DEVICE float max_lanes(float value, int lanes = WARP) {
    for (int step = lanes / 2; step > 0; step /= 2) {
        value = fmaxf(value, __shfl_xor_sync(~0u, value, step));
    }
    return value;
}

// A tensor whose type the kernel's name gives.
struct Untyped {
    void* address;
    template <typename T>
    DEVICE T* as() const {
        return static_cast<T*>(address);
    }
};
