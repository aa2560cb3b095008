; Wrong: 0.0 - x becomes -x with no nsz flag, so for x = 0.0 the result is -0.0.
; Right: 0.0 - 0.0 is 0.0, and so is the result.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1030 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define half @f(half %x) {
  %difference = fsub half 0.0, %x
  %negated = fneg half %difference
  %twice = fsub half %difference, %negated
  ret half %twice
}
