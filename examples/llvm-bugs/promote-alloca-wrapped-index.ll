; Wrong: the array becomes a vector that is indexed by %i itself, which is out of range.
; Right: without inbounds the offset wraps, so the load is of element 0 or 1.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %x) {
  %array = alloca [2 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %array, i32 1
  store i32 5, ptr addrspace(5) %array
  store i32 7, ptr addrspace(5) %second
  %i = and i32 %x, u0x80000001
  %at = getelementptr [2 x i32], ptr addrspace(5) %array, i32 0, i32 %i
  %r = load i32, ptr addrspace(5) %at
  ret i32 %r
}
