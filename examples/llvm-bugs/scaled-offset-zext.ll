; Wrong: a zero-extended index becomes a scale_offset access, the same one as a sign-extended index.
; Right: the offset of that access is signed, so an index of 2^31 or more needs a 64-bit address.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1250 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %table, ptr addrspace(1) %indices) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %indices, i32 %item
  %index = load i32, ptr addrspace(1) %place
  %wide = zext i32 %index to i64
  %slot = getelementptr inbounds nuw i32, ptr addrspace(1) %table, i64 %wide
  store i32 1, ptr addrspace(1) %slot
  ret void
}
