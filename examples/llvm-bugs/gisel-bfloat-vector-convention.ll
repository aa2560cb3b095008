; Wrong: each element of a vector of bfloat is passed and returned in a register of its own.
; Right: two share a register, as with SelectionDAG.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1030 -global-isel -e 'fails llc:irtranslator' %s
target triple = "amdgcn-amd-amdhsa"

define <4 x bfloat> @f(<4 x bfloat> %x) {
  %result = shufflevector <4 x bfloat> %x, <4 x bfloat> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x bfloat> %result
}
