; Wrong: the combine that forms v_dot4_u32_u8 takes "or 1" for the addend, and computes a * b + 1 + b * b.
; Right: where a * b is odd, the "or" changes nothing.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx942 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(1) %p, i8 %b) {
  %bytes = load <4 x i8>, ptr addrspace(1) %p
  %a = extractelement <4 x i8> %bytes, i32 0
  %product = mul i8 %a, %b
  %odd = or i8 %product, 1
  %square = mul i8 %b, %b
  %sum = add i8 %square, %odd
  store i8 %sum, ptr addrspace(1) %p
  ret void
}
