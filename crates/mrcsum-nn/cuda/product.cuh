// Matrix products of tiles in shared memory. A warp owns 16 rows of the result.
#pragma once

#include "platform.cuh"

// Padding keeps the rows that a warp reads at once in different banks.
template <typename T, int ROWS, int COLUMNS>
struct alignas(16) Tile {
    static constexpr int STRIDE = COLUMNS + 8;
    T cells[ROWS * STRIDE];

    DEVICE T& at(int row, int column) { return cells[row * STRIDE + column]; }
};

// A lane's share of its warp's 16 x COLUMNS results, in the tensor cores' layout.
template <int COLUMNS>
struct Share {
    float cells[COLUMNS / 8][4] = {};

    // Calls visit(half, column, cell). A lane has cells in two rows: own_row(0) and own_row(1).
    template <typename Visit>
    DEVICE void each(Visit visit) {
#pragma unroll
        for (int n = 0; n < COLUMNS / 8; n++) {
#pragma unroll
            for (int e = 0; e < 4; e++) visit(e / 2, 8 * n + lane() % 4 * 2 + e % 2, cells[n][e]);
        }
    }
};

// The lanes that share a row.
constexpr int ROW_LANES = 4;

DEVICE int own_row(int half) { return 16 * warp() + 8 * half + lane() / 4; }

// Two 16-bit values, STEP apart, in one register.
template <int STEP>
DEVICE uint32_t pair(const void* first) {
    if (STEP == 1) return *static_cast<const uint32_t*>(first);
    const uint16_t* bits = static_cast<const uint16_t*>(first);
    return bits[0] | uint32_t(bits[STEP]) << 16;
}

// to += a b, where b's cell (k, n) is at k * K_STEP + n * N_STEP.
template <int K_STEP, int N_STEP, typename T, int ROWS, int DEPTH, int COLUMNS>
DEVICE void add_strided(Share<COLUMNS>& to, Tile<T, ROWS, DEPTH>& a, const T* b) {
#if HAS_TENSOR_CORES
    if constexpr (sizeof(T) == 2) {
#pragma unroll
        for (int first = 0; first < DEPTH; first += 16) {
            const int k = first + lane() % 4 * 2;
            const uint32_t left[4] = {
                pair<1>(&a.at(own_row(0), k)), pair<1>(&a.at(own_row(1), k)),
                pair<1>(&a.at(own_row(0), k + 8)), pair<1>(&a.at(own_row(1), k + 8))};
#pragma unroll
            for (int n = 0; n < COLUMNS / 8; n++) {
                const T* cell = b + k * K_STEP + (8 * n + lane() / 4) * N_STEP;
                const uint32_t right[2] = {pair<K_STEP>(cell), pair<K_STEP>(cell + 8 * K_STEP)};
                mma(b, to.cells[n], left, right);
            }
        }
    } else
#endif
    {
#pragma unroll 2
        for (int k = 0; k < DEPTH; k++) {
            to.each([&](int half, int column, float& sum) {
                sum += float(a.at(own_row(half), k)) * float(b[k * K_STEP + column * N_STEP]);
            });
        }
    }
}

// to += a b
template <typename T, int ROWS, int COLUMNS>
DEVICE void add_product(Share<COLUMNS>& to, Tile<T, ROWS, ROWS>& a, Tile<T, ROWS, COLUMNS>& b) {
    add_strided<Tile<T, ROWS, COLUMNS>::STRIDE, 1>(to, a, b.cells);
}

// to += a transposed(b)
template <typename T, int ROWS, int DEPTH>
DEVICE void add_dots(Share<ROWS>& to, Tile<T, ROWS, DEPTH>& a, Tile<T, ROWS, DEPTH>& b) {
    add_strided<1, Tile<T, ROWS, DEPTH>::STRIDE>(to, a, b.cells);
}

// to += weights b. The weights pass through the warp's own rows of `spare`.
template <typename T, int ROWS, int COLUMNS>
DEVICE void add_weighted(Share<COLUMNS>& to, Share<ROWS>& weights, Tile<T, ROWS, ROWS>& spare,
                         Tile<T, ROWS, COLUMNS>& b) {
    __syncwarp();
    weights.each([&](int half, int column, float& cell) { spare.at(own_row(half), column) = T(cell); });
    __syncwarp();
    add_product(to, spare, b);
}
