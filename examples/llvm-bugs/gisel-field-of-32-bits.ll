; Wrong: a field of 32 bits is extracted by V_BFE_U32, which takes a width of 32 for 0.
; Right: the result is bits 5 to 36 of x.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -O0 -global-isel -e 'fails llc:instruction-select' %s
target triple = "amdgcn-amd-amdhsa"

define i64 @f(i64 %x) {
  %shifted = lshr i64 %x, 5
  %field = and i64 %shifted, 4294967295
  ret i64 %field
}
