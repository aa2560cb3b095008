; Wrong: the same on SGPRs is selected as an S_BFE_I64 whose source has an undefined high dword.
; Right: the high dword is bits 32 to 47 of x, extended by their sign.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -global-isel -e 'fails llc:instruction-select' %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %out, i64 %x) {
  %narrow = trunc i64 %x to i48
  %result = sext i48 %narrow to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}
