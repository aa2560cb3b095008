; Wrong: with 16-bit registers, the high half of an SGPR is read as its low half.
; Right: it is shifted down first, so each element is compared with its own.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1151 -global-isel -e 'fails llc:instruction-select' %s
target triple = "amdgcn-amd-amdhsa"

define <2 x half> @f(<2 x half> inreg %x, <2 x half> inreg %y) {
  %result = call <2 x half> @llvm.maximum.v2f16(<2 x half> %x, <2 x half> %y)
  ret <2 x half> %result
}
