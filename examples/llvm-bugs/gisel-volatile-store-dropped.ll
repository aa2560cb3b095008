; Wrong: a volatile store of an undefined value is removed.
; Right: it stays, as with SelectionDAG.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -global-isel -e 'fails llc:amdgpu-prelegalizer-combiner' %s
target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %q
  store volatile i32 poison, ptr addrspace(1) %p
  ret void
}
