; Wrong: a pair of halves whose second is -0.0 is built as if that were 0.0.
; Right: the high half of the result is 0.0, the negation of -0.0.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1030 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define <2 x half> @f(<2 x half> %x) {
  %with = insertelement <2 x half> %x, half -0.0, i32 1
  %result = fneg <2 x half> %with
  ret <2 x half> %result
}
