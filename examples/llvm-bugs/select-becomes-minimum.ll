; Wrong: x < 0 ? x : 0 becomes V_MIN_F32, which gives -0 for an x of -0.
; Right: the result is +0, since -0 is not less than 0 and nothing says nsz.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx908 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define <2 x float> @f(<2 x float> %x) {
  %negative = fcmp olt <2 x float> %x, zeroinitializer
  %result = select <2 x i1> %negative, <2 x float> %x, <2 x float> zeroinitializer
  ret <2 x float> %result
}
