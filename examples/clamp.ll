; llc 22 compiles this wrongly. It is meant to store min(|x + centre|, 1), and stores 0 wherever
; the sum is negative. Try: mirdbg clamp.ll -e bisect

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saturated_distance(ptr addrspace(1) %data, float %centre, i32 %count) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp slt i32 %id, %count
  br i1 %inside, label %body, label %done

body:
  %slot = getelementptr float, ptr addrspace(1) %data, i32 %id
  %x = load float, ptr addrspace(1) %slot
  %offset = fadd float %x, %centre
  %negated = fneg float %offset
  %distance = call float @llvm.maxnum.f32(float %offset, float %negated)
  %saturated = call float @llvm.amdgcn.fmed3.f32(float %distance, float 0.0, float 1.0)
  store float %saturated, ptr addrspace(1) %slot
  br label %done

done:
  ret void
}

attributes #0 = { "target-cpu"="gfx900" }
