; Wrong: outside a kernel, the base of LDS is loaded from a null pointer plus its offset.
; Right: it is loaded from the implicit arguments, whose address the caller passes.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx803 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define ptr @f(ptr addrspace(3) %local) {
  %flat = addrspacecast ptr addrspace(3) %local to ptr
  ret ptr %flat
}
