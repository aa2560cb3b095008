; A kernel that llc-22 compiles wrongly for gfx942. See mirdbg-source(7).
;   mirdbg examples/checksum.ll -e bisect -e 'reduce small.ll'
target triple = "amdgcn-amd-amdhsa"

; Each work-item mixes a pixel's channels with an odd multiplier and a key.
define amdgpu_kernel void @checksum(ptr addrspace(1) %sums, ptr addrspace(1) %pixels, ptr addrspace(1) %keys) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %pixel.at = getelementptr <4 x i8>, ptr addrspace(1) %pixels, i32 %id
  %pixel = load <4 x i8>, ptr addrspace(1) %pixel.at
  %key.at = getelementptr i8, ptr addrspace(1) %keys, i32 %id
  %key = load i8, ptr addrspace(1) %key.at
  %red = extractelement <4 x i8> %pixel, i32 0
  %alpha = extractelement <4 x i8> %pixel, i32 3
  %scaled = mul i8 %red, %key
  %odd = or i8 %scaled, 1
  %square = mul i8 %key, %key
  %mixed = add i8 %square, %odd
  %opaque = icmp ugt i8 %alpha, 127
  %sum = select i1 %opaque, i8 %mixed, i8 0
  %sum.at = getelementptr i8, ptr addrspace(1) %sums, i32 %id
  store i8 %sum, ptr addrspace(1) %sum.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx942" }
