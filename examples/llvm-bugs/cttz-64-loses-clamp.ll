; Wrong: moved to gfx8's VALU, a 64-bit count of trailing zeros adds 32 to -1 without a clamp, so 0 gives 31.
; Right: 0 gives 64.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx803 -e 'fails llc:finalize-isel' %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %p, i64 %mask) {
  %loaded = load volatile i64, ptr addrspace(1) %p
  %x = and i64 %loaded, %mask
  %zeros = call i64 @llvm.cttz.i64(i64 %x, i1 false)
  store i64 %zeros, ptr addrspace(1) %p
  ret void
}
