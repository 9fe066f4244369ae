// LayerNorm of dropout(x) + residual. The sum is computed again wherever it is needed.
#pragma once

#include "dropout.cuh"

struct Moments {
    float mean, factor;
};

struct Norm {
    Untyped x, residual;
    const float* weight;
    const float* bias;
    Untyped out;  // In the backward pass, its gradient.
    Moments* moments;
    int64_t rows, width;
    double epsilon;
    Dropout dropout;
    // The backward pass only.
    Untyped of_x, of_residual;
    float* of_parameters;  // [bands, 2, width]: of the weight, then of the bias.
    int64_t band;
};

template <typename T>
struct SumRow {
    const Norm& a;
    int64_t start;
    uint64_t mask;

    DEVICE SumRow(const Norm& a, int64_t row) : a(a), start(row * a.width), mask(a.dropout.key(row)) {}

    DEVICE float kept(int column) const { return a.dropout.factor(mask, column); }

    DEVICE float at(int column) const {
        return float(a.x.as<T>()[start + column]) * kept(column) +
               float(a.residual.as<T>()[start + column]);
    }

    DEVICE float standardized(int column, Moments m) const { return (at(column) - m.mean) * m.factor; }

    DEVICE T& out(int column) const { return a.out.as<T>()[start + column]; }
};

// The row of this warp.
DEVICE int64_t warp_row() { return int64_t(blockIdx.x) * (blockDim.x / WARP) + warp(); }

template <typename Term>
DEVICE float row_mean(int width, Term term) {
    float sum = 0.0f;
    for (int column = lane(); column < width; column += WARP) sum += term(column);
    return sum_lanes(sum) / width;
}

template <typename T>
DEVICE void norm_forward(const Norm& a) {
    if (warp_row() >= a.rows) return;
    const SumRow<T> row(a, warp_row());
    const float mean = row_mean(a.width, [&](int column) { return row.at(column); });
    const float variance = row_mean(a.width, [&](int column) {
        const float gap = row.at(column) - mean;
        return gap * gap;
    });
    const Moments moments = {mean, rsqrtf(variance + float(a.epsilon))};
    if (lane() == 0) a.moments[warp_row()] = moments;
    for (int column = lane(); column < a.width; column += WARP) {
        row.out(column) = T(row.standardized(column, moments) * a.weight[column] + a.bias[column]);
    }
}

template <typename T>
DEVICE void norm_backward_rows(const Norm& a) {
    if (warp_row() >= a.rows) return;
    const SumRow<T> row(a, warp_row());
    const Moments moments = a.moments[warp_row()];
    const auto slope = [&](int column) { return float(row.out(column)) * a.weight[column]; };
    const float mean = row_mean(a.width, slope);
    const float along = row_mean(
        a.width, [&](int column) { return slope(column) * row.standardized(column, moments); });
    for (int column = lane(); column < a.width; column += WARP) {
        const float of_sum =
            moments.factor * (slope(column) - mean - along * row.standardized(column, moments));
        a.of_residual.as<T>()[row.start + column] = T(of_sum);
        a.of_x.as<T>()[row.start + column] = T(of_sum * row.kept(column));
    }
}

// A thread has one column of a band of rows.
template <typename T>
DEVICE void norm_backward_columns(const Norm& a) {
    const int64_t column = blockIdx.y * blockDim.x + threadIdx.x, first = blockIdx.x * a.band;
    if (column >= a.width) return;
    float of_weight = 0.0f, of_bias = 0.0f;
    for (int64_t index = first; index < first + a.band && index < a.rows; index++) {
        const SumRow<T> row(a, index);
        of_weight += float(row.out(column)) * row.standardized(column, a.moments[index]);
        of_bias += float(row.out(column));
    }
    a.of_parameters[blockIdx.x * 2 * a.width + column] = of_weight;
    a.of_parameters[(blockIdx.x * 2 + 1) * a.width + column] = of_bias;
}
