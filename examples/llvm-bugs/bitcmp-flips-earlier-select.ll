; Wrong: tests of one bit for set and for clear become one S_BITCMP0, which flips the earlier select.
; Right: the element that the index names is zero, and the other is kept.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -e 'fails llc:peephole-opt' %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %i, <2 x i64> %pair) {
  %index = and i32 %i, 1
  %result = insertelement <2 x i64> %pair, i64 0, i32 %index
  store <2 x i64> %result, ptr addrspace(1) %out
  ret void
}
