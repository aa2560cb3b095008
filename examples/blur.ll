; ModuleID = 'blur.ll'
source_filename = "blur.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @blur(ptr addrspace(1) noundef readonly align 16 captures(none) %0, ptr addrspace(1) noundef writeonly align 16 captures(none) %1, i32 noundef %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = mul i32 %2, %6
  %8 = icmp slt i32 %5, %2
  br i1 %8, label %9, label %48

9:                                                ; preds = %4
  %10 = icmp sgt i32 %5, %3
  %11 = sub nsw i32 %5, %3
  %12 = select i1 %10, i32 %11, i32 0
  %13 = add nsw i32 %3, %5
  %14 = add nsw i32 %2, -1
  %15 = tail call i32 @llvm.smin.i32(i32 %13, i32 %14)
  %16 = icmp sgt i32 %12, %15
  br i1 %16, label %17, label %27

17:                                               ; preds = %27, %9
  %18 = phi <4 x float> [ zeroinitializer, %9 ], [ %44, %27 ]
  %19 = phi float [ 0.000000e+00, %9 ], [ %45, %27 ]
  %20 = tail call float @llvm.amdgcn.rcp.f32(float %19)
  %21 = insertelement <4 x float> poison, float %20, i64 0
  %22 = shufflevector <4 x float> %21, <4 x float> poison, <4 x i32> zeroinitializer
  %23 = fmul <4 x float> %18, %22
  %24 = add nsw i32 %7, %5
  %25 = sext i32 %24 to i64
  %26 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %25
  store <4 x float> %23, ptr addrspace(1) %26, align 16, !tbaa !13
  br label %48

27:                                               ; preds = %27, %9
  %28 = phi i32 [ %46, %27 ], [ %12, %9 ]
  %29 = phi float [ %45, %27 ], [ 0.000000e+00, %9 ]
  %30 = phi <4 x float> [ %44, %27 ], [ zeroinitializer, %9 ]
  %31 = icmp sgt i32 %28, %5
  %32 = sub i32 %5, %28
  %33 = sub i32 %28, %5
  %34 = select i1 %31, i32 %32, i32 %33
  %35 = add i32 %34, %3
  %36 = sitofp i32 %35 to float
  %37 = tail call float @llvm.fmuladd.f32(float %36, float 5.000000e-01, float 1.000000e+00)
  %38 = insertelement <4 x float> poison, float %37, i64 0
  %39 = shufflevector <4 x float> %38, <4 x float> poison, <4 x i32> zeroinitializer
  %40 = add nsw i32 %28, %7
  %41 = sext i32 %40 to i64
  %42 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %41
  %43 = load <4 x float>, ptr addrspace(1) %42, align 16, !tbaa !13, !amdgpu.noclobber !14
  %44 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %39, <4 x float> %43, <4 x float> %30)
  %45 = fadd float %29, %37
  %46 = add nsw i32 %28, 1
  %47 = icmp slt i32 %28, %15
  br i1 %47, label %27, label %17

48:                                               ; preds = %17, %4
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.rcp.f32(float) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx90a" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-fadd-rtn-insts,+atomic-fmin-fmax-global-f64,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 1, i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{i32 1, i32 1, i32 0, i32 0}
!9 = !{!"none", !"none", !"none", !"none"}
!10 = !{!"float4*", !"float4*", !"int", !"int"}
!11 = !{!"float __attribute__((ext_vector_type(4)))*", !"float __attribute__((ext_vector_type(4)))*", !"int", !"int"}
!12 = !{!"const", !"", !"", !""}
!13 = !{!6, !6, i64 0}
!14 = !{}
