// Runs kernels.cu on a CPU, to test its indexing and arithmetic without a GPU.
//
// Each thread of a block is a coroutine that runs until it must wait at a barrier, and every other
// block takes its threads in reverse. So a missing barrier gives a wrong result, not a rare one.

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

namespace {

constexpr unsigned MAX_THREADS = 128, LANES = 32, STACK = 1 << 16;

struct Index {
    unsigned x, y;
};

struct Barrier {
    unsigned waiting, round;
};

struct Block {
    ucontext_t scheduler, threads[MAX_THREADS];
    char stacks[MAX_THREADS][STACK];
    bool is_done[MAX_THREADS], has_moved;
    Barrier all, warps[MAX_THREADS / LANES];
    // Two, used in turn, so that a lane may post again while another is still reading.
    uint32_t posted[2][MAX_THREADS][6];
    std::function<void()> kernel;
};

thread_local Index threadIdx, blockIdx, blockDim;
thread_local std::unique_ptr<Block> block;

void wait(Barrier& barrier, unsigned count) {
    const unsigned round = barrier.round;
    block->has_moved = true;
    if (++barrier.waiting == count) barrier = {0, round + 1};
    do swapcontext(&block->threads[threadIdx.x], &block->scheduler);
    while (barrier.round == round);
}

void __syncthreads() { wait(block->all, blockDim.x); }

void __syncwarp() { wait(block->warps[threadIdx.x / LANES], LANES); }

// Posts this lane's registers, and returns those of every lane of its warp.
template <size_t COUNT>
auto exchange(const uint32_t (&own)[COUNT]) {
    auto* posted = block->posted[block->warps[threadIdx.x / LANES].round % 2];
    memcpy(posted[threadIdx.x], own, sizeof own);
    __syncwarp();
    return posted + threadIdx.x / LANES * LANES;
}

template <typename To, typename From>
To bits(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

float __uint_as_float(uint32_t value) { return bits<float>(value); }

float __shfl_xor_sync(unsigned, float value, int step) {
    return bits<float>(exchange({bits<uint32_t>(value)})[(threadIdx.x % LANES) ^ step][0]);
}

float rsqrtf(float value) { return 1.0f / sqrtf(value); }

struct alignas(16) uint4 {
    uint32_t words[4];
};

using f16 = _Float16;

struct bf16 {
    uint16_t top;

    bf16() = default;
    explicit bf16(float value) {
        const uint32_t all = bits<uint32_t>(value);
        top = isnan(value) ? 0x7fff : (all + 0x7fff + (all >> 16 & 1)) >> 16;
    }
    explicit operator float() const { return bits<float>(uint32_t(top) << 16); }
};

// mma.sync.aligned.m16n8k16.row.col, by the fragment layouts of the PTX manual.
template <typename T>
void mma(const T*, float (&c)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
    const auto* lanes = exchange({a[0], a[1], a[2], a[3], b[0], b[1]});
    const auto value = [&](int group, int k, int slot) {
        return float(bits<T>(uint16_t(lanes[4 * group + k % 8 / 2][slot] >> 16 * (k % 2))));
    };
    const int lane = threadIdx.x % LANES;
    for (int e = 0; e < 4; e++) {
        for (int k = 0; k < 16; k++) {
            c[e] += value(lane / 4, k, e / 2 + k / 8 * 2) * value(lane % 4 * 2 + e % 2, k, 4 + k / 8);
        }
    }
}

using Kernel = void (*)(const void*);

// Each with the size of its arguments.
std::map<std::string, std::pair<Kernel, size_t>> kernels;

using std::max;
using std::min;

#define MRCSUM_EMULATOR
#define HAS_TENSOR_CORES 1
#define DEVICE inline
#define __shared__ static thread_local
#define __expf expf
#define KERNEL(name, Arguments, ...)                                                       \
    const auto name = kernels[#name] = {                                                   \
        [](const void* slots) { __VA_ARGS__(*static_cast<const Arguments*>(slots)); }, \
        sizeof(Arguments)};

#include "kernels.cu"

void run_thread() {
    block->kernel();
    block->is_done[threadIdx.x] = block->has_moved = true;
}

// Returns whether every thread came to its end.
bool run_block() {
    block->all = {};
    std::fill(std::begin(block->warps), std::end(block->warps), Barrier{});
    for (unsigned thread = 0; thread < blockDim.x; thread++) {
        ucontext_t& context = block->threads[thread];
        getcontext(&context);
        context.uc_stack = {block->stacks[thread], 0, STACK};
        context.uc_link = &block->scheduler;
        makecontext(&context, run_thread, 0);
        block->is_done[thread] = false;
    }
    const bool is_reversed = (blockIdx.x + blockIdx.y) % 2;
    // A warp runs for as long as it can before the next one starts.
    for (bool has_any_moved = true; std::exchange(has_any_moved, false);) {
        for (unsigned first = 0; first < blockDim.x; first += LANES) {
            do {
                block->has_moved = false;
                for (unsigned turn = first; turn < first + LANES; turn++) {
                    threadIdx = {is_reversed ? blockDim.x - 1 - turn : turn, 0};
                    if (block->is_done[threadIdx.x]) continue;
                    swapcontext(&block->scheduler, &block->threads[threadIdx.x]);
                }
                has_any_moved |= block->has_moved;
            } while (block->has_moved);
        }
    }
    return std::all_of(block->is_done, block->is_done + blockDim.x, [](bool done) { return done; });
}

}  // namespace

// Returns null, or why the launch failed. Of `slots`, the first `used` were filled in.
extern "C" const char* mrcsum_emulate(const char* name, unsigned width, unsigned height,
                                      unsigned threads, const uint64_t* slots, size_t used) {
    const auto found = kernels.find(name);
    if (found == kernels.end()) return "there is no such kernel";
    if (used * sizeof *slots > found->second.second) return "it was given too many arguments";
    if (threads > MAX_THREADS || threads % LANES != 0 || width == 0 || height == 0 || height > 65535) {
        return "a GPU would refuse its grid";
    }
    if (!block) block = std::make_unique<Block>();
    block->kernel = [&] { found->second.first(slots); };
    blockDim = {threads, 1};
    for (unsigned y = 0; y < height; y++) {
        for (unsigned x = 0; x < width; x++) {
            blockIdx = {x, y};
            if (!run_block()) return "its threads wait for each other forever";
        }
    }
    return nullptr;
}
