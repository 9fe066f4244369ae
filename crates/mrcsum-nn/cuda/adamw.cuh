// One step of AdamW, in place. A thread has one weight.
#pragma once

#include "platform.cuh"

struct AdamW {
    float* weights;
    const float* gradient;
    float* mean;
    float* square;
    int64_t count;
    double scale, keep, rate, root_scale, first_beta, second_beta, epsilon;
};

DEVICE void adamw_step(const AdamW& a) {
    const int64_t index = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (index >= a.count) return;
    const float slope = float(a.scale) * a.gradient[index];
    const float first = a.first_beta, second = a.second_beta;
    const float mean = a.mean[index] = first * a.mean[index] + (1.0f - first) * slope;
    const float square = a.square[index] = second * a.square[index] + (1.0f - second) * slope * slope;
    const float root = sqrtf(square) * float(a.root_scale) + float(a.epsilon);
    a.weights[index] = a.weights[index] * float(a.keep) - float(a.rate) * mean / root;
}
