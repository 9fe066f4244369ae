// Attention within the sequences of an unpadded batch: full, or in a sliding window with global
// tokens. As in FlashAttention (Dao et al., 2022), the matrix of scores never exists.
//
// A block owns one run of queries or keys of one head, and visits the runs that it can see.
#pragma once

#include "dropout.cuh"
#include "product.cuh"

// Both keep a block's five tiles within 48 KB. A block has a warp for each 16 rows.
template <typename T>
constexpr int RUN = sizeof(T) == 2 ? 64 : 32;

// Consecutive positions of a sequence, or consecutive entries of its list of global positions.
struct Run {
    int first, is_global;
};

struct Task {
    int sequence, query_start, queries, key_start, keys, global_start, globals;
    Run own;
};

struct Attention {
    const Task* tasks;
    const int* globals;
    Untyped queries, keys, values, out;
    float* log_sums;  // [heads, rows]
    int64_t rows, head_width, query_stride, key_stride, out_stride, reach;
    Dropout dropout;
    // The backward pass only. A gradient has the strides of what it is the gradient of.
    Untyped of_out, of_queries, of_keys, of_values;
    float* means;  // [heads, rows]: each row of out times its gradient.
};

// One sequence's rows of one head.
template <typename T>
struct Rows {
    T* cells;
    int stride, width;

    DEVICE Rows(const Attention& a, Untyped all, int64_t start, int64_t stride)
        : cells(all.as<T>() + start * stride + blockIdx.y * a.head_width),
          stride(stride),
          width(a.head_width) {}

    DEVICE T* row(int position) const { return cells + int64_t(position) * stride; }

    // Copies the rows at `positions`, with zeros for those that are -1 and past the head's width.
    template <int ROWS, int WIDTH>
    DEVICE void load(Tile<T, ROWS, WIDTH>& tile, const int* positions) const {
        constexpr int EACH = sizeof(uint4) / sizeof(T), PER_ROW = WIDTH / EACH;
        const bool is_aligned =
            width % EACH == 0 && stride % EACH == 0 && uintptr_t(cells) % sizeof(uint4) == 0;
        for (int index = threadIdx.x; index < ROWS * PER_ROW; index += blockDim.x) {
            const int slot = index / PER_ROW, column = index % PER_ROW * EACH;
            const int count = positions[slot] < 0 ? 0 : width - column;
            T* to = &tile.at(slot, column);
            if (is_aligned && count > 0) {
                *reinterpret_cast<uint4*>(to) =
                    *reinterpret_cast<const uint4*>(row(positions[slot]) + column);
                continue;
            }
            for (int e = 0; e < EACH; e++) to[e] = e < count ? row(positions[slot])[column + e] : T(0.0f);
        }
    }

    template <int WIDTH>
    DEVICE void store(Share<WIDTH>& share, const int* positions) const {
        share.each([&](int half, int column, float& cell) {
            const int position = positions[own_row(half)];
            if (position >= 0 && column < width) row(position)[column] = T(cell);
        });
    }
};

// The position in a slot of a run among `count`, or -1. A global token counts only in a global run.
DEVICE int position_of(const Attention& a, const Task& task, Run run, int slot, int count) {
    const int* globals = a.globals + task.global_start;
    const int index = run.first + slot;
    if (run.is_global) return index < task.globals ? globals[index] : -1;
    int low = 0, high = task.globals;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (globals[middle] < index) low = middle + 1; else high = middle;
    }
    return index >= count || (low < task.globals && globals[low] == index) ? -1 : index;
}

// The runs that a block visits: those within reach among `count`, then those of `globals`.
template <int ROWS>
struct Route {
    int start, near, length;

    DEVICE Route(Run own, int reach, int count, int globals) {
        start = own.is_global ? 0 : max(own.first - reach, 0);
        const int end = own.is_global ? count : min(own.first + ROWS + reach, count);
        near = (end - start + ROWS - 1) / ROWS;
        length = near + (globals + ROWS - 1) / ROWS;
    }

    DEVICE Run at(int step) const {
        return step < near ? Run{start + step * ROWS, 0} : Run{(step - near) * ROWS, 1};
    }
};

DEVICE bool sees(int query, int key, Run keys, int reach) {
    return query >= 0 && key >= 0 && (keys.is_global || abs(query - key) <= reach);
}

// In a row of the dropout mask, the global keys follow all the positions.
DEVICE int mask_column(const Task& task, Run keys, int slot) {
    return (keys.is_global ? task.keys : 0) + keys.first + slot;
}

template <typename T, int WIDTH>
DEVICE void attention_forward(const Attention& a) {
    constexpr int ROWS = RUN<T>;
    __shared__ Tile<T, ROWS, WIDTH> queries, keys, values;
    __shared__ Tile<T, ROWS, ROWS> spare;
    __shared__ int query_at[ROWS], key_at[ROWS];

    const Task task = a.tasks[blockIdx.x];
    const Dropout dropout = a.dropout.at(task.sequence).at(blockIdx.y);
    const int slot = threadIdx.x, reach = a.reach;
    const float scale = rsqrtf(float(a.head_width));
    if (slot < ROWS) query_at[slot] = position_of(a, task, task.own, slot, task.queries);
    __syncthreads();
    Rows<T>(a, a.queries, task.query_start, a.query_stride).load(queries, query_at);
    const int query[2] = {query_at[own_row(0)], query_at[own_row(1)]};
    const uint64_t mask[2] = {dropout.key(query[0]), dropout.key(query[1])};

    Share<WIDTH> out;
    float largest[2] = {-INFINITY, -INFINITY}, sum[2] = {};
    const Route<ROWS> route(task.own, reach, task.keys, task.globals);
    for (int step = 0; step < route.length; step++) {
        const Run run = route.at(step);
        __syncthreads();
        if (slot < ROWS) key_at[slot] = position_of(a, task, run, slot, task.keys);
        __syncthreads();
        Rows<T>(a, a.keys, task.key_start, a.key_stride).load(keys, key_at);
        Rows<T>(a, a.values, task.key_start, a.key_stride).load(values, key_at);
        __syncthreads();

        Share<ROWS> weights;
        add_dots(weights, queries, keys);
        float most[2] = {largest[0], largest[1]}, shrink[2];
        weights.each([&](int half, int column, float& score) {
            score = sees(query[half], key_at[column], run, reach) ? score * scale : -INFINITY;
            most[half] = fmaxf(most[half], score);
        });
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const float before = largest[half];
            largest[half] = max_lanes(most[half], ROW_LANES);
            // A row may have seen no key yet, and the difference of two infinities is no number.
            most[half] = largest[half] == -INFINITY ? 0.0f : largest[half];
            shrink[half] = __expf(before - most[half]);
            sum[half] *= shrink[half];
        }
        weights.each([&](int half, int column, float& weight) {
            weight = __expf(weight - most[half]);
            sum[half] += weight;
            weight *= dropout.factor(mask[half], mask_column(task, run, column));
        });
        out.each([&](int half, int, float& cell) { cell *= shrink[half]; });
        add_weighted(out, weights, spare, values);
    }

#pragma unroll
    for (int half = 0; half < 2; half++) {
        sum[half] = sum_lanes(sum[half], ROW_LANES);
        if (query[half] >= 0 && lane() % ROW_LANES == 0) {
            a.log_sums[blockIdx.y * a.rows + task.query_start + query[half]] =
                largest[half] + logf(sum[half]);
        }
    }
    out.each([&](int half, int, float& cell) { cell /= sum[half]; });
    Rows<T>(a, a.out, task.query_start, a.out_stride).store(out, query_at);
}

// The gradients of a run of queries, or with OF_KEYS those of a run of keys and values. The
// queries' pass comes first, and leaves `means` for the other.
template <typename T, int WIDTH, bool OF_KEYS>
DEVICE void attention_backward(const Attention& a) {
    constexpr int ROWS = RUN<T>;
    __shared__ Tile<T, ROWS, WIDTH> queries, of_out, keys, values;
    __shared__ Tile<T, ROWS, ROWS> spare;
    __shared__ int query_at[ROWS], key_at[ROWS];
    __shared__ float log_sums[ROWS], means[ROWS];
    __shared__ uint64_t masks[ROWS];

    const Task task = a.tasks[blockIdx.x];
    const Dropout dropout = a.dropout.at(task.sequence).at(blockIdx.y);
    const int slot = threadIdx.x, reach = a.reach;
    const float scale = rsqrtf(float(a.head_width));
    const Rows<T> all_out(a, a.out, task.query_start, a.out_stride);
    const Rows<T> all_of_out(a, a.of_out, task.query_start, a.out_stride);

    const auto load_queries = [&](Run run) {
        const int query = slot < ROWS ? position_of(a, task, run, slot, task.queries) : -1;
        if (slot < ROWS) query_at[slot] = query;
        if (query >= 0) {
            const int64_t row = blockIdx.y * a.rows + task.query_start + query;
            if (!OF_KEYS) {
                float mean = 0.0f;
                for (int column = 0; column < all_out.width; column++) {
                    mean += float(all_out.row(query)[column]) * float(all_of_out.row(query)[column]);
                }
                a.means[row] = mean;
            }
            means[slot] = a.means[row];
            log_sums[slot] = a.log_sums[row];
            masks[slot] = dropout.key(query);
        }
        __syncthreads();
        Rows<T>(a, a.queries, task.query_start, a.query_stride).load(queries, query_at);
        all_of_out.load(of_out, query_at);
    };
    const auto load_keys = [&](Run run) {
        if (slot < ROWS) key_at[slot] = position_of(a, task, run, slot, task.keys);
        __syncthreads();
        Rows<T>(a, a.keys, task.key_start, a.key_stride).load(keys, key_at);
        Rows<T>(a, a.values, task.key_start, a.key_stride).load(values, key_at);
    };

    if (OF_KEYS) load_keys(task.own); else load_queries(task.own);
    Share<WIDTH> of_own, of_values;
    const Route<ROWS> route(task.own, reach, OF_KEYS ? task.queries : task.keys,
                            OF_KEYS ? 0 : task.globals);
    for (int step = 0; step < route.length; step++) {
        const Run key_run = OF_KEYS ? task.own : route.at(step);
        __syncthreads();
        if (OF_KEYS) load_queries(route.at(step)); else load_keys(key_run);
        __syncthreads();

        // The block's own run gives the rows.
        Share<ROWS> weights, slopes;
        add_dots(weights, OF_KEYS ? keys : queries, OF_KEYS ? queries : keys);
        add_dots(slopes, OF_KEYS ? values : of_out, OF_KEYS ? of_out : values);
        int index = 0;
        weights.each([&](int half, int column, float& weight) {
            float& slope = slopes.cells[index / 4][index % 4];
            index++;
            const int query = OF_KEYS ? column : own_row(half), key = OF_KEYS ? own_row(half) : column;
            if (!sees(query_at[query], key_at[key], key_run, reach)) {
                weight = slope = 0.0f;
                return;
            }
            const float kept = dropout.factor(masks[query], mask_column(task, key_run, key));
            weight = __expf(weight * scale - log_sums[query]);
            slope = scale * weight * (slope * kept - means[query]);
            weight *= kept;
        });
        add_weighted(of_own, slopes, spare, OF_KEYS ? queries : keys);
        if (OF_KEYS) add_weighted(of_values, weights, spare, of_out);
    }

    if (OF_KEYS) {
        Rows<T>(a, a.of_keys, task.key_start, a.key_stride).store(of_own, key_at);
        Rows<T>(a, a.of_values, task.key_start, a.key_stride).store(of_values, key_at);
    } else {
        Rows<T>(a, a.of_queries, task.query_start, a.query_stride).store(of_own, query_at);
    }
}
