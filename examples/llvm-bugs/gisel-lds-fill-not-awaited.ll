; Wrong: a load that fills LDS has lost its alias scope, and a read of that LDS does not wait for it.
; Right: an s_waitcnt vmcnt(0) comes before the read.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx90a -global-isel -e 'fails llc:si-insert-waitcnts' %s
target triple = "amdgcn-amd-amdhsa"

@first = internal addrspace(3) global [64 x i32] poison
@second = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @f(ptr addrspace(1) %from, ptr addrspace(1) %out, i32 %i) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @first, i32 4, i32 0, i32 0)
  store i32 %i, ptr addrspace(3) @second
  %at = getelementptr i32, ptr addrspace(3) @first, i32 %i
  %value = load i32, ptr addrspace(3) %at
  store i32 %value, ptr addrspace(1) %out
  ret void
}
