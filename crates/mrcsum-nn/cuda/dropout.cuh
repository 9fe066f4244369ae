// The masks of src/pass.rs, bit for bit, so that training on a GPU can be compared with the CPU.
#pragma once

#include "platform.cuh"

DEVICE uint64_t mix(uint64_t z) {
    z += 0x9e3779b97f4a7c15ull;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
    return z ^ (z >> 31);
}

struct Dropout {
    uint64_t seed;
    uint64_t threshold;  // 0 drops nothing.
    uint64_t scale_bits;

    DEVICE Dropout at(uint64_t site) const { return {mix(seed ^ mix(site)), threshold, scale_bits}; }

    DEVICE uint64_t key(uint64_t row) const { return mix(seed ^ row); }

    // What an entry of the row with this key is multiplied by.
    DEVICE float factor(uint64_t key, uint32_t column) const {
        if (threshold == 0) return 1.0f;
        uint32_t hash = (column + uint32_t(key)) * 0x9e3779b1u;
        hash = (hash ^ (hash >> 15) ^ uint32_t(key >> 32)) * 0x85ebca6bu;
        hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
        return hash < uint32_t(threshold) ? 0.0f : __uint_as_float(uint32_t(scale_bits));
    }
};
