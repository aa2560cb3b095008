; Wrong: the accumulator of V_DOT2_F32_F16 is negated with neg_hi set too, which there means its absolute value.
; Right: only neg_lo is set.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1200 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define float @f(<2 x half> %x, <2 x half> %y, float %sum) {
  %negated = fneg float %sum
  %result = call float @llvm.amdgcn.fdot2(<2 x half> %x, <2 x half> %y, float %negated, i1 false)
  ret float %result
}
