; Wrong: with no operating system the arguments start at byte 36, but the preloading prologue reads byte 0.
; Right: it reads the place that selection has given the argument.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx942 -e 'fails llc:amdgpu-preload-kern-arg-prolog' %s
target triple = "amdgcn--"

define amdgpu_kernel void @f(i32 inreg %x, ptr addrspace(1) %out) {
  store i32 %x, ptr addrspace(1) %out
  ret void
}
