; Wrong: where paths join, the wait for a scalar load is taken to end a store's xcnt too, and its data is overwritten.
; Right: an s_wait_xcnt 0 comes before the write.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1250 -e 'fails llc:si-insert-waitcnts' %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %in, i1 %first) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [64 x i32], ptr addrspace(1) %in, i32 %id
  br i1 %first, label %done, label %choose
choose:
  br i1 %first, label %copy, label %clear
copy:
  %pair = load <2 x float>, ptr addrspace(1) %row, align 4
  store <2 x float> %pair, ptr addrspace(1) null
  br label %join
clear:
  store float 0.0, ptr addrspace(1) null
  br label %join
join:
  %bytes = load <4 x i8>, ptr addrspace(1) %row, align 1
  store <4 x i8> %bytes, ptr addrspace(1) null
  ret void
done:
  ret void
}
