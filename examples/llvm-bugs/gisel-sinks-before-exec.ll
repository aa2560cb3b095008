; Wrong: a copy sinks out of a waterfall loop, to before exec is restored, and so moves no lane.
; Right: it stays in the loop, or goes after the write to exec.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx90a -global-isel -e 'fails llc:machine-sink' %s
target triple = "amdgcn-amd-amdhsa"

define i32 @f(ptr addrspace(8) %buffer, i32 %new, i32 %expected) {
  %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i32(i32 %new, i32 %expected, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret i32 %old
}
