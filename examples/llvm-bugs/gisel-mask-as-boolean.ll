; Wrong: a uniform i1 is made a lane mask and then read as 0 or 1, so it is false whenever lane 0 is off.
; Right: it stays a scalar boolean.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1100 -global-isel -e 'fails llc:instruction-select' %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %n, i1 %enabled) {
  %small = icmp ult i32 %n, 100
  %both = select i1 %enabled, i1 %small, i1 false
  %wide = sext i1 %both to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
}
