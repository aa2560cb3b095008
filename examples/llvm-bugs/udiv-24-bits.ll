; Wrong: a 24-bit division is done as x * rcp(y) in floats, and the quotient is only ever corrected upward.
; Right: 16759269 / 8379635 is 1, not 2.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %bits) {
  %low = and i32 %bits, 1048575
  %x = or i32 %low, 15728641
  %half = lshr i32 %x, 1
  %y = add i32 %half, 1
  %quotient = udiv i32 %x, %y
  ret i32 %quotient
}
