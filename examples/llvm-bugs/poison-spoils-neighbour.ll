; Wrong: the first byte is not masked before the two are joined, so if it is out of range it changes the second.
; Right: only the element that is out of range is poison.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1030 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(1) %p, <2 x half> %x) {
  %bytes = fptoui <2 x half> %x to <2 x i8>
  store <2 x i8> %bytes, ptr addrspace(1) %p
  ret void
}
