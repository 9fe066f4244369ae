// Each group's tokens, averaged by a softmax of their products with a query. A block has one
// group, and no token is in two.
#pragma once

#include "platform.cuh"

struct Group {
    int start, end;
};

struct Pool {
    const Group* groups;
    const float* tokens;
    const float* query;
    float* weights;  // [tokens]
    float* out;
    int64_t width;
    // The backward pass only.
    const float* of_out;
    float* of_scores;  // [tokens]
    float* of_tokens;
    float* of_query;  // [groups, width]
};

DEVICE float warp_dot(const float* a, const float* b, int width) {
    float sum = 0.0f;
    for (int column = lane(); column < width; column += WARP) sum += a[column] * b[column];
    return sum_lanes(sum);
}

DEVICE void pool_forward(const Pool& a) {
    const Group group = a.groups[blockIdx.x];
    for (int token = group.start + warp(); token < group.end; token += blockDim.x / WARP) {
        const float score = warp_dot(a.tokens + token * a.width, a.query, a.width);
        if (lane() == 0) a.weights[token] = score;
    }
    __syncthreads();
    if (warp() == 0) {
        const int first = group.start + lane();
        float largest = -INFINITY, sum = 0.0f;
        for (int token = first; token < group.end; token += WARP) {
            largest = fmaxf(largest, a.weights[token]);
        }
        largest = max_lanes(largest);
        for (int token = first; token < group.end; token += WARP) {
            sum += a.weights[token] = expf(a.weights[token] - largest);
        }
        sum = sum_lanes(sum);
        for (int token = first; token < group.end; token += WARP) a.weights[token] /= sum;
    }
    __syncthreads();
    for (int column = threadIdx.x; column < a.width; column += blockDim.x) {
        float sum = 0.0f;
        for (int token = group.start; token < group.end; token++) {
            sum += a.weights[token] * a.tokens[token * a.width + column];
        }
        a.out[blockIdx.x * a.width + column] = sum;
    }
}

DEVICE void pool_backward(const Pool& a) {
    const Group group = a.groups[blockIdx.x];
    const float* of_out = a.of_out + blockIdx.x * a.width;
    const float mean = warp_dot(of_out, a.out + blockIdx.x * a.width, a.width);
    for (int token = group.start + warp(); token < group.end; token += blockDim.x / WARP) {
        const float slope = warp_dot(of_out, a.tokens + token * a.width, a.width);
        if (lane() == 0) a.of_scores[token] = a.weights[token] * (slope - mean);
    }
    __syncthreads();
    for (int column = threadIdx.x; column < a.width; column += blockDim.x) {
        float sum = 0.0f;
        for (int token = group.start; token < group.end; token++) {
            const int64_t cell = token * a.width + column;
            sum += a.of_scores[token] * a.tokens[cell];
            a.of_tokens[cell] = a.weights[token] * of_out[column] + a.of_scores[token] * a.query[column];
        }
        a.of_query[blockIdx.x * a.width + column] = sum;
    }
}
