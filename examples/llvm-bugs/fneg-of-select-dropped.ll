; Wrong: only the last element is negated. libclc's sin of a float4 meets this on gfx90a.
; Right: all four are.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx90a -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define <4 x float> @f(<4 x i32> %a, <4 x i32> %b) {
  %is_large = icmp ugt <4 x i32> %b, splat (i32 100)
  %bits = select <4 x i1> %is_large, <4 x i32> splat (i32 1049624576), <4 x i32> %a
  %value = bitcast <4 x i32> %bits to <4 x float>
  %negated = fneg <4 x float> %value
  ret <4 x float> %negated
}
