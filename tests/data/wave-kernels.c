/* Kernels that tests/wave-host.lua compiles twice: for a GPU, to run on a simulated wave, and for
 * the host, which shares nothing with that. Each work-item turns eight words into eight more. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

enum { WORDS = 8, ITEMS = 32 };

#ifdef __AMDGCN__
#define GLOBAL __attribute__((address_space(1)))
#define ENTRY __attribute__((amdgpu_kernel))
#define FEW_REGISTERS __attribute__((amdgpu_num_vgpr(24), amdgpu_num_sgpr(32)))
#define ID __builtin_amdgcn_workitem_id_x()
#else
#define GLOBAL
#define ENTRY
#define FEW_REGISTERS
#define ID work_item
static u32 work_item;
#endif

#define INLINE static inline __attribute__((always_inline))
#define SPARE __attribute__((unused))
#define KERNEL(name, attributes)                                                                   \
    INLINE void name##_item(GLOBAL const u32 *in, GLOBAL u32 *out, GLOBAL const u32 *all,          \
                            GLOBAL u32 *shared, u32 key);                                          \
    ENTRY attributes void name(GLOBAL const u32 *restrict in, GLOBAL u32 *restrict out, u32 key)   \
    {                                                                                              \
        name##_item(in + ID * WORDS, out + ID * WORDS, in, out + ITEMS * WORDS, key);              \
    }                                                                                              \
    INLINE void name##_item(GLOBAL const u32 *in, GLOBAL u32 *out, SPARE GLOBAL const u32 *all,    \
                            SPARE GLOBAL u32 *shared, SPARE u32 key)

#define PUN(From, To, value)                                                                       \
    (((union {                                                                                     \
         From from;                                                                                \
         To to;                                                                                    \
     }){value})                                                                                    \
         .to)

INLINE u32 rotate(u32 x, u32 n)
{
    return x << (n & 31) | x >> (-n & 31);
}

INLINE u64 join(u32 low, u32 high)
{
    return low | (u64)high << 32;
}

INLINE u32 fold(u64 x)
{
    return (u32)x * 3 + (u32)(x >> 32);
}

/* A NaN's payload is the one thing that IEEE 754 leaves open. */
INLINE u32 bits(float x)
{
    return x != x ? 1 : PUN(float, u32, x);
}

INLINE u32 double_bits(double x)
{
    return x != x ? 1 : fold(PUN(double, u64, x));
}

KERNEL(hashes, )
{
    static const u32 table[8] = {0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 7, 0, -1U, 64};
    u32 a = in[0], b = in[1], c = in[2], d = in[3];
    for (u32 round = 0; round < 4; round++) {
        a += rotate((b & c) | (~b & d), 7) + table[(c + round) & 7] + key;
        b ^= rotate(a, c) ^ (a >> 3) ^ ~d;
        c = c * 0x01000193 + ((a & b) ^ (a & d) ^ (b & d));
        d -= __builtin_bswap32(c) + (u32)((int)a >> (b & 31));
    }
    out[0] = a + b;
    out[1] = c ^ d;
    out[2] = __builtin_popcount(in[4]) +
             (in[5] ? __builtin_clz(in[5]) << 8 | __builtin_ctz(in[5]) << 16 : 9);
    out[3] = in[4] / (in[5] | 1) + in[6] % (key | 1) + key / (all[1] | 1);
    out[4] = (int)(in[4] >> 1) / (int)(in[6] | 1) ^ (int)in[5] % 1000;
    out[5] = (in[4] & 0xffffff) * (in[5] >> 8) + (in[6] >> 5 & 0x3ff) + ((int)(in[7] << 9) >> 20);
    out[6] = (in[4] + in[5] < in[4] ? -1U : in[4] + in[5]) ^ (in[6] > in[7] ? in[6] - in[7] : 0);
    int low = (int)in[4] < (int)in[5] ? in[4] : in[5];
    out[7] = (low < -100 ? -100 : low > 1000 ? 1000 : low) + (u32)((u64)in[6] * in[7] >> 32);
}

KERNEL(longs, )
{
    u64 a = join(in[0], in[1]), b = join(in[2], in[3]), uniform = join(key, all[3]);
    out[0] = fold(a + b) ^ fold(a - uniform);
    out[1] = fold(a * b + uniform * all[4]);
    out[2] = fold(a << (in[4] & 63)) + fold(b >> (in[5] & 63)) + fold((i64)a >> (key & 63));
    out[3] = fold(a / (b >> (in[6] & 63) | 1));
    out[4] = (a < b) + 2 * ((i64)a < (i64)b) + 4 * (a == uniform) + 8 * __builtin_popcountll(b);
    out[5] = fold((i64)(int)in[4] * (int)in[5] + a);
    out[6] = fold((u64)((unsigned __int128)a * b >> 64));
    out[7] = fold((uniform << (all[5] & 63)) - (uniform >> 7) + ((i64)uniform < 0 ? -uniform : 5));
}

KERNEL(floats, )
{
    float a = PUN(u32, float, in[0]), b = PUN(u32, float, in[1]), c = PUN(u32, float, in[2]);
    double x = PUN(u64, double, join(in[3], in[4])), y = (double)b + (int)in[5];
    out[0] = bits(a * b - __builtin_fabsf(c)) + bits(__builtin_fmaf(-a, b, c));
    out[1] = bits(a / b);
    out[2] = bits(__builtin_sqrtf(__builtin_fabsf(c)));
    out[3] =
        bits(__builtin_floorf(a)) + 3 * bits(__builtin_rintf(b)) + 5 * bits(__builtin_ceilf(c));
    out[4] = double_bits(x / y) + double_bits(__builtin_sqrt(__builtin_fabs(x)));
    out[5] =
        double_bits(__builtin_fma(x, y, -a)) + bits((float)x) + double_bits(__builtin_trunc(y));
    out[6] = (__builtin_fabsf(a) < 1e9F ? (int)a : 0) + bits((float)in[6]) +
             bits((float)(i64)join(in[6], in[7]));
    out[7] = (a < b) + 2 * !(a >= c) + 4 * (x == y) + 8 * !!__builtin_isinf(b) +
             16 * !!__builtin_isnormal(c);
}

typedef u16 Pair __attribute__((vector_size(4)));

KERNEL(shorts, )
{
    GLOBAL const u8 *bytes = (GLOBAL const u8 *)in;
    u16 a = in[0], b = in[0] >> 16;
    short c = in[1], d = in[2] >> 16;
    Pair p = PUN(u32, Pair, in[3]), q = PUN(u32, Pair, in[4]);
    _Float16 g = PUN(u16, _Float16, in[5]), h = PUN(u16, _Float16, in[5] >> 16);
    out[0] = (u16)((u32)a * b + c) | (u32)(u16)(c >> (a & 15)) << 16;
    out[1] = (c < d ? c : d) + (a > b ? a : b) + (signed char)bytes[9] * bytes[in[6] & 15];
    out[2] = PUN(Pair, u32, p * q + (p >> 3) - (q << 2));
    out[3] = bits((_Float16)(g * h)) + 3 * bits((_Float16)(g + h)) + (g < h);
    out[4] = bits((_Float16)PUN(u32, float, in[6]));
    out[5] =
        (in[1] & 0xff00) >> 8 | (in[2] & 0xff) << 8 | (in[3] >> 24) << 16 | (in[4] & 0xff0000) << 8;
    out[6] = bits((float)(in[7] >> 8 & 0xff)) + (in[7] >> 16) * (in[6] & 0xff);
    ((GLOBAL u8 *)out)[28] = a + d;
    ((GLOBAL u8 *)out)[29] = in[2] >> 16;
    ((GLOBAL u16 *)out)[15] = b - c;
}

KERNEL(branches, )
{
    u32 n = in[0] % 97 + 1, steps = 0, sum = 0, last = 0, seen[WORDS] = {0};
    while (n != 1 && steps < 40) {
        n = n & 1 ? 3 * n + 1 : n / 2;
        seen[n % WORDS] += steps++;
        if (n == (in[1] & 15))
            break;
    }
    for (u32 i = 0; i < (in[2] & 7); i++) {
        for (u32 j = i; j < (key & 7) + 2; j++) {
            if (all[j] & 1 << i)
                continue;
            sum += in[j & 7] ^ j;
            last = i * key;
        }
        if (sum % 5 == 0)
            goto done;
    }
    switch (in[3] % 5) {
    case 0: sum += in[4]; break;
    case 1: sum ^= all[in[4] & 63]; /* fall through */
    case 3: sum *= 9; break;
    default: out[7] = 77;
    }
done:
    out[0] = n;
    out[1] = steps;
    out[2] = sum;
    out[3] = last;
    out[4] = seen[in[5] % WORDS];
    __atomic_fetch_add(&shared[in[6] & 3], sum, __ATOMIC_RELAXED);
    __atomic_fetch_xor(&shared[4], steps << (in[7] & 15), __ATOMIC_RELAXED);
}

typedef struct Many {
    u32 words[36];
} Many;

static __attribute__((noinline)) u32 digest(Many many, u32 index, u32 *count)
{
    ++*count;
    return many.words[index % 36] * 31 + many.words[35];
}

static __attribute__((noinline)) u32 descend(u32 n, u32 salt)
{
    return n < 2 ? salt : descend(n - 1, salt + n) ^ rotate(descend(n / 3, salt), n);
}

static __attribute__((noinline)) u32 twice(u32 n, u32 salt)
{
    return descend(n & 3, salt * 2);
}

KERNEL(calls, )
{
    Many many;
    u32 count = in[0];
    for (u32 i = 0; i < 36; i++)
        many.words[i] = in[i % WORDS] + i;
    out[0] = digest(many, in[1], &count);
    if (in[2] & 1)
        out[1] = digest(many, key, &count) + descend(in[3] % 6, in[4]);
    out[2] = count + twice(in[5], in[6]);
}

#define TEN(M, n) M(n##0) M(n##1) M(n##2) M(n##3) M(n##4) M(n##5) M(n##6) M(n##7) M(n##8) M(n##9)
#define THIRTY(M) TEN(M, 1) TEN(M, 2) TEN(M, 3)
#define DECLARE(n) u32 v##n = in[n % WORDS] + n, s##n = all[n];
#define STIR(n) v##n += sum ^ s##n, sum = rotate(sum, 5) + v##n;

KERNEL(spills, FEW_REGISTERS)
{
    u32 sum = key;
    THIRTY(DECLARE)
    for (u32 round = 0; round < (in[0] & 3) + 1; round++) {
        THIRTY(STIR)
        out[round] = sum;
    }
}

#ifndef __AMDGCN__
#include <stdio.h>
#include <stdlib.h>

/* Reads the key and the words, and prints a line of results for each kernel. */
int main(void)
{
    void (*const kernels[])(const u32 *, u32 *, u32) = {hashes,   longs, floats, shorts,
                                                        branches, calls, spills};
    u32 in[ITEMS * WORDS + 1];
    for (u32 i = 0; i <= ITEMS * WORDS; i++) {
        char word[32];
        if (scanf("%31s", word) != 1)
            return 1;
        in[i] = strtoul(word, NULL, 16);
    }
    for (u32 kernel = 0; kernel < sizeof kernels / sizeof *kernels; kernel++) {
        u32 out[(ITEMS + 1) * WORDS] = {0};
        for (work_item = 0; work_item < ITEMS; work_item++)
            kernels[kernel](in + 1, out, in[0]);
        for (u32 i = 0; i < (ITEMS + 1) * WORDS; i++)
            printf("%u ", out[i]);
        printf("\n");
    }
    return 0;
}
#endif
