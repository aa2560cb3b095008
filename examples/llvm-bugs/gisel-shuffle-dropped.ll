; Wrong: a truncated shuffle of one vector is taken for that vector truncated, whatever its mask.
; Right: both elements of the result come from the second of x.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -global-isel -e 'fails llc:amdgpu-prelegalizer-combiner' %s
target triple = "amdgcn-amd-amdhsa"

define <2 x i32> @f(ptr addrspace(1) %p) {
  %x = load volatile <2 x i64>, ptr addrspace(1) %p
  %twice = shufflevector <2 x i64> %x, <2 x i64> poison, <2 x i32> <i32 1, i32 1>
  %result = trunc <2 x i64> %twice to <2 x i32>
  ret <2 x i32> %result
}
