; Wrong: at -O0, y / sqrt(x) with arcp and contract becomes V_RSQ_F32, which takes a denormal x for 0.
; Right: x is scaled first, as at -O2, and the result is finite.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -O0 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define float @f(float %x, float %y) {
  %root = call contract float @llvm.sqrt.f32(float %x)
  %result = fdiv arcp contract float %y, %root
  ret float %result
}
