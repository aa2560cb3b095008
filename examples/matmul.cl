// A register-tiled matrix product that spills. Each work-item keeps an 8 x 8 tile of C in VGPRs,
// but a work-group of 1024 leaves it only 64 of them. matmul.ll is made from this:
//
//   clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -g -fdebug-compilation-dir=. \
//       -fno-ident -S -emit-llvm matmul.cl
//   opt-22 -S -passes=internalize,globaldce -internalize-public-api-list=matmul matmul.ll -o matmul.ll

kernel __attribute__((amdgpu_flat_work_group_size(1, 1024)))
void matmul(global const float8 *A, global const float8 *B, global float8 *C, int depth)
{
    int item = __builtin_amdgcn_workitem_id_x();
    float8 scale = C[item * 8];
    float8 tile[8] = {0};
    for (int k = 0; k < depth; k++) {
        float8 column = A[k * 1024 + item];
        float8 row = B[k * 1024 + item];
        for (int i = 0; i < 8; i++)
            tile[i] += column[i] * row;
    }
    for (int i = 0; i < 8; i++)
        C[item * 8 + i] = tile[i] * scale;
}
