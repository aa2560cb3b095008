; Wrong: in a function that is not a kernel, nothing waits for the buffer_wbl2 before a release.
; Right: an s_waitcnt vmcnt(0) lies between it and the atomic.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx942 -e 'fails llc:si-insert-waitcnts' %s
target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(1) %p) {
  %old = atomicrmw or ptr addrspace(1) %p, i32 1 syncscope("agent") release
  ret void
}
