; Wrong: a conversion from a float to i1 is selected as a comparison with 1.0, so 1.5 gives false.
; Right: the conversion rounds toward zero, so all from 1.0 up to 2.0 give true.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define i32 @f(half %x) {
  %bit = fptoui half %x to i1
  %result = zext i1 %bit to i32
  ret i32 %result
}
