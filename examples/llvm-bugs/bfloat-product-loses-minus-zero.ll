; Wrong: a product of bfloats becomes V_FMA_MIXLO_BF16 with an addend of +0, so -0 comes out as +0.
; Right: the addend is -0.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1250 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define bfloat @f(bfloat %x, bfloat %y) {
  %negated = fneg bfloat %x
  %product = fmul bfloat %negated, %y
  ret bfloat %product
}
