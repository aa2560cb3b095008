; Wrong: a phi of two constants after a divergent branch is given an SGPR, so every lane gets the same one.
; Right: lanes where x is below 3 return 10, and the rest 20.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -global-isel -e 'fails llc:regbankselect' %s
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %x) {
entry:
  %small = icmp ult i32 %x, 3
  br i1 %small, label %then, label %join
then:
  br label %join
join:
  %result = phi i32 [ 10, %then ], [ 20, %entry ]
  ret i32 %result
}
