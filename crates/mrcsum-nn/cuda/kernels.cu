// Every kernel, under the name that src/cuda launches it by.
//
// A kernel takes one struct whose fields are all 8 bytes wide, which the launch fills in order.
// None uses atomics, so each gives the same result on every run.

#include "adamw.cuh"
#include "attention.cuh"
#include "gelu.cuh"
#include "norm.cuh"
#include "pool.cuh"

#define ATTENTION(T, WIDTH)                                                                \
    KERNEL(attention_##WIDTH##_##T, Attention, attention_forward<T, WIDTH>)                \
    KERNEL(attention_queries_##WIDTH##_##T, Attention, attention_backward<T, WIDTH, false>) \
    KERNEL(attention_keys_##WIDTH##_##T, Attention, attention_backward<T, WIDTH, true>)

#define FOR_TYPE(T)                                        \
    ATTENTION(T, 32)                                       \
    ATTENTION(T, 64)                                       \
    KERNEL(gelu_##T, Gelu, gelu_forward<T>)                \
    KERNEL(gelu_backward_##T, Gelu, gelu_backward<T>)      \
    KERNEL(norm_##T, Norm, norm_forward<T>)                \
    KERNEL(norm_rows_##T, Norm, norm_backward_rows<T>)     \
    KERNEL(norm_columns_##T, Norm, norm_backward_columns<T>)

FOR_TYPE(f32)
FOR_TYPE(f16)
FOR_TYPE(bf16)

KERNEL(pool_f32, Pool, pool_forward)
KERNEL(pool_backward_f32, Pool, pool_backward)
KERNEL(adamw_f32, AdamW, adamw_step)
