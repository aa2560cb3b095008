; Wrong: "or x, -1" is folded to a move of x, when the -1 is reached through a copy.
; Right: the second element is -1.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx950 -global-isel -e 'fails llc:si-fold-operands' %s
target triple = "amdgcn-amd-amdhsa"

define <2 x i32> @f(<2 x i32> %x) {
  %result = or <2 x i32> %x, <i32 1, i32 -1>
  ret <2 x i32> %result
}
