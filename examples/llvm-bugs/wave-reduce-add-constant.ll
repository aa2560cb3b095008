; Wrong: the sum of a constant over the wave is folded to the constant, as is right only for min, max, and, or.
; Right: the result is 5 times the number of active lanes.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %sum = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 5, i32 0)
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
