// A horizontal blur of one row per work-group. blur.ll and blur.mir are made from this:
//
//   clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -fno-ident -S -emit-llvm blur.cl
//   opt-22 -S -passes=internalize,globaldce -internalize-public-api-list=blur blur.ll -o blur.ll
//   llc-22 -mcpu=gfx90a -stop-before=si-fold-operands blur.ll -o blur.mir

kernel void blur(global const float4 *in, global float4 *out, int width, int radius)
{
    int x = __builtin_amdgcn_workitem_id_x();
    int row = __builtin_amdgcn_workgroup_id_x() * width;
    if (x >= width)
        return;

    // Lanes near the edges take fewer turns, so the loop is divergent.
    int first = x > radius ? x - radius : 0;
    int last = x + radius < width ? x + radius : width - 1;
    float4 sum = 0.0f;
    float total = 0.0f;
    for (int i = first; i <= last; i++) {
        float weight = 1.0f + 0.5f * (radius - (i > x ? i - x : x - i));
        sum += weight * in[row + i];
        total += weight;
    }
    out[row + x] = sum * __builtin_amdgcn_rcpf(total);
}
