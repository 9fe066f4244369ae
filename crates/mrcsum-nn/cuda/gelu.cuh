// gelu(sums + bias). A thread has one column of a band of rows.
#pragma once

#include "platform.cuh"

struct Gelu {
    Untyped sums;
    const float* bias;
    Untyped out;  // In the backward pass, the gradient of the sums.
    int64_t rows, width, band;
    // The backward pass only.
    Untyped of_out;
    float* of_bias;  // [bands, width]
};

DEVICE float normal_distribution(float x) { return 0.5f + 0.5f * erff(0.70710678f * x); }

template <typename T>
DEVICE void gelu_forward(const Gelu& a) {
    const int64_t column = blockIdx.y * blockDim.x + threadIdx.x, first = blockIdx.x * a.band;
    if (column >= a.width) return;
    const float bias = a.bias[column];
    for (int64_t row = first; row < first + a.band && row < a.rows; row++) {
        const float x = float(a.sums.as<T>()[row * a.width + column]) + bias;
        a.out.as<T>()[row * a.width + column] = T(x * normal_distribution(x));
    }
}

template <typename T>
DEVICE void gelu_backward(const Gelu& a) {
    const int64_t column = blockIdx.y * blockDim.x + threadIdx.x, first = blockIdx.x * a.band;
    if (column >= a.width) return;
    const float bias = a.bias[column];
    float total = 0.0f;
    for (int64_t row = first; row < first + a.band && row < a.rows; row++) {
        const int64_t cell = row * a.width + column;
        const float x = float(a.sums.as<T>()[cell]) + bias;
        const float density = 0.39894228f * __expf(-0.5f * x * x);
        const float slope = float(a.of_out.as<T>()[cell]) * (normal_distribution(x) + x * density);
        a.out.as<T>()[cell] = T(slope);
        total += slope;
    }
    a.of_bias[blockIdx.x * a.width + column] = total;
}
