; Wrong: exp2 of an extended half is not scaled, as if its result could not be a denormal, and so is flushed.
; Right: exp2(-135) is 2^-135, since this function keeps denormals.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define float @f(i16 %bits) {
  %low = and i16 %bits, 63
  %near = or i16 %low, u0xd800
  %x = bitcast i16 %near to half
  %wide = fpext half %x to float
  %power = call float @llvm.exp2.f32(float %wide)
  ret float %power
}
