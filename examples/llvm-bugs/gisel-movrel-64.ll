; Wrong: S_MOVRELS_B64 gets the index of an element in M0, which counts dwords.
; Right: M0 holds twice the index.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -global-isel -e 'fails llc:instruction-select' %s
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps i64 @f(<8 x i64> inreg %values, i32 inreg %i) {
  %index = and i32 %i, 7
  %element = extractelement <8 x i64> %values, i32 %index
  ret i64 %element
}
