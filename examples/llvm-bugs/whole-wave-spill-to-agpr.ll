; Wrong: a whole-wave spill goes to an AGPR, and overwrites the lanes of it that are the caller's.
; Right: those lanes are saved first, as they are for a VGPR.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx908 -O0 -e 'fails llc:prologepilog' %s
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i1 %wanted, ptr addrspace(1) %p) {
entry:
  br i1 %wanted, label %read, label %join
read:
  %value = load i32, ptr addrspace(1) %p
  br label %join
join:
  %result = phi i32 [ %value, %read ], [ 0, %entry ]
  ret i32 %result
}
