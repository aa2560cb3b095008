; Many values live through a divergent loop with a divergent branch in it, so that llc spills both
; SGPRs and VGPRs under -stress-regalloc.
define amdgpu_kernel void @spills(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %a, i32 %b, i32 %c, i32 %d) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
  %v = load <4 x i32>, ptr addrspace(1) %from
  %v0 = extractelement <4 x i32> %v, i32 0
  %v1 = extractelement <4 x i32> %v, i32 1
  %v2 = extractelement <4 x i32> %v, i32 2
  %v3 = extractelement <4 x i32> %v, i32 3
  %trips = and i32 %id, 3
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ %v0, %entry ], [ %merged, %latch ]
  %odd = icmp ugt i32 %sum, %v1
  br i1 %odd, label %then, label %latch

then:
  %scaled = mul i32 %sum, %a
  %mixed = xor i32 %scaled, %v2
  store volatile i32 %mixed, ptr addrspace(1) %from
  br label %latch

latch:
  %chosen = phi i32 [ %mixed, %then ], [ %sum, %loop ]
  %merged = add i32 %chosen, %b
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %trips
  br i1 %again, label %loop, label %exit

exit:
  %x = mul i32 %merged, %c
  %y = sub i32 %x, %v3
  %z = xor i32 %y, %d
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %z, ptr addrspace(1) %to
  ret void
}
