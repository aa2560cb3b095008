; Wrong: at -O0 a value is reloaded while all lanes are on, into a VGPR whose other lanes are the caller's.
; Right: it is reloaded before whole-wave mode begins.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1030 -O0 -e 'fails llc:prologepilog' %s
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %x, i1 %wanted) {
entry:
  br i1 %wanted, label %whole, label %join
whole:
  %filled = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 7)
  %kept = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %filled)
  br label %join
join:
  %result = phi i32 [ %kept, %whole ], [ 0, %entry ]
  ret i32 %result
}
