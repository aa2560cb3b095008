; Wrong: llvm.maximum loses its test for NaN when only one operand is known not to be one.
; Right: the result is NaN whenever y is.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx942 -global-isel -e 'fails llc:legalizer' %s
target triple = "amdgcn-amd-amdhsa"

define float @f(float %x, float %y) {
  %number = fmul nnan float %x, 3.0
  %result = call float @llvm.maximum.f32(float %number, float %y)
  ret float %result
}
