; Wrong: the index becomes the store's offset, which is signed, so one of 2^31 or more goes astray.
; Right: it is zero-extended, and the code is not the same as for sext.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1250 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(1) inreg %p, i32 %i) {
  %index = zext i32 %i to i64
  %at = getelementptr i32, ptr addrspace(1) %p, i64 %index
  store i32 %i, ptr addrspace(1) %at
  ret void
}
