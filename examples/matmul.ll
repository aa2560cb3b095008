; ModuleID = 'matmul.ll'
source_filename = "matmul.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @matmul(ptr addrspace(1) noundef readonly align 32 captures(none) %0, ptr addrspace(1) noundef readonly align 32 captures(none) %1, ptr addrspace(1) noundef align 32 captures(none) %2, i32 noundef %3) local_unnamed_addr #0 !dbg !12 !kernel_arg_addr_space !30 !kernel_arg_access_qual !31 !kernel_arg_type !32 !kernel_arg_base_type !33 !kernel_arg_type_qual !34 {
    #dbg_value(ptr addrspace(1) %0, !26, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !35)
    #dbg_value(ptr addrspace(1) %1, !27, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !35)
    #dbg_value(ptr addrspace(1) %2, !28, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !35)
    #dbg_value(i32 %3, !29, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !35)
    #dbg_value(ptr addrspace(1) %0, !36, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !56)
    #dbg_value(ptr addrspace(1) %1, !39, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !56)
    #dbg_value(ptr addrspace(1) %2, !40, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !56)
    #dbg_value(i32 %3, !41, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !56)
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !58
    #dbg_value(i32 %5, !42, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !56)
  %6 = shl nuw nsw i32 %5, 3, !dbg !59
  %7 = zext nneg i32 %6 to i64, !dbg !60
  %8 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %2, i64 %7, !dbg !60
  %9 = load <8 x float>, ptr addrspace(1) %8, align 32, !dbg !60, !tbaa !61, !amdgpu.noclobber !62
    #dbg_value(<8 x float> %9, !43, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !56)
    #dbg_value(i32 0, !46, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !63)
  %10 = icmp sgt i32 %3, 0, !dbg !64
  br i1 %10, label %49, label %11, !dbg !65

11:                                               ; preds = %49, %4
  %12 = phi <8 x float> [ zeroinitializer, %4 ], [ %81, %49 ], !dbg !56
  %13 = phi <8 x float> [ zeroinitializer, %4 ], [ %79, %49 ], !dbg !56
  %14 = phi <8 x float> [ zeroinitializer, %4 ], [ %77, %49 ], !dbg !56
  %15 = phi <8 x float> [ zeroinitializer, %4 ], [ %75, %49 ], !dbg !56
  %16 = phi <8 x float> [ zeroinitializer, %4 ], [ %73, %49 ], !dbg !56
  %17 = phi <8 x float> [ zeroinitializer, %4 ], [ %71, %49 ], !dbg !56
  %18 = phi <8 x float> [ zeroinitializer, %4 ], [ %69, %49 ], !dbg !56
  %19 = phi <8 x float> [ zeroinitializer, %4 ], [ %67, %49 ], !dbg !56
    #dbg_value(i32 0, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
    #dbg_value(i32 0, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
  %20 = fmul <8 x float> %9, %19, !dbg !67
  store <8 x float> %20, ptr addrspace(1) %8, align 32, !dbg !69, !tbaa !61
    #dbg_value(i32 1, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
  %21 = fmul <8 x float> %9, %18, !dbg !67
  %22 = zext nneg i32 %6 to i64, !dbg !70
  %23 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %2, i64 %22, !dbg !70
  %24 = getelementptr inbounds nuw i8, ptr addrspace(1) %23, i64 32, !dbg !70
  store <8 x float> %21, ptr addrspace(1) %24, align 32, !dbg !69, !tbaa !61
    #dbg_value(i32 2, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
  %25 = fmul <8 x float> %9, %17, !dbg !67
  %26 = zext nneg i32 %6 to i64, !dbg !70
  %27 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %2, i64 %26, !dbg !70
  %28 = getelementptr inbounds nuw i8, ptr addrspace(1) %27, i64 64, !dbg !70
  store <8 x float> %25, ptr addrspace(1) %28, align 32, !dbg !69, !tbaa !61
    #dbg_value(i32 3, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
  %29 = fmul <8 x float> %9, %16, !dbg !67
  %30 = zext nneg i32 %6 to i64, !dbg !70
  %31 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %2, i64 %30, !dbg !70
  %32 = getelementptr inbounds nuw i8, ptr addrspace(1) %31, i64 96, !dbg !70
  store <8 x float> %29, ptr addrspace(1) %32, align 32, !dbg !69, !tbaa !61
    #dbg_value(i32 4, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
  %33 = fmul <8 x float> %9, %15, !dbg !67
  %34 = zext nneg i32 %6 to i64, !dbg !70
  %35 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %2, i64 %34, !dbg !70
  %36 = getelementptr inbounds nuw i8, ptr addrspace(1) %35, i64 128, !dbg !70
  store <8 x float> %33, ptr addrspace(1) %36, align 32, !dbg !69, !tbaa !61
    #dbg_value(i32 5, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
  %37 = fmul <8 x float> %9, %14, !dbg !67
  %38 = zext nneg i32 %6 to i64, !dbg !70
  %39 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %2, i64 %38, !dbg !70
  %40 = getelementptr inbounds nuw i8, ptr addrspace(1) %39, i64 160, !dbg !70
  store <8 x float> %37, ptr addrspace(1) %40, align 32, !dbg !69, !tbaa !61
    #dbg_value(i32 6, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
  %41 = fmul <8 x float> %9, %13, !dbg !67
  %42 = zext nneg i32 %6 to i64, !dbg !70
  %43 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %2, i64 %42, !dbg !70
  %44 = getelementptr inbounds nuw i8, ptr addrspace(1) %43, i64 192, !dbg !70
  store <8 x float> %41, ptr addrspace(1) %44, align 32, !dbg !69, !tbaa !61
    #dbg_value(i32 7, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
  %45 = fmul <8 x float> %9, %12, !dbg !67
  %46 = zext nneg i32 %6 to i64, !dbg !70
  %47 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %2, i64 %46, !dbg !70
  %48 = getelementptr inbounds nuw i8, ptr addrspace(1) %47, i64 224, !dbg !70
  store <8 x float> %45, ptr addrspace(1) %48, align 32, !dbg !69, !tbaa !61
    #dbg_value(i32 8, !54, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !66)
  ret void, !dbg !71

49:                                               ; preds = %49, %4
  %50 = phi <8 x float> [ %81, %49 ], [ zeroinitializer, %4 ], !dbg !56
  %51 = phi <8 x float> [ %79, %49 ], [ zeroinitializer, %4 ], !dbg !56
  %52 = phi <8 x float> [ %77, %49 ], [ zeroinitializer, %4 ], !dbg !56
  %53 = phi <8 x float> [ %75, %49 ], [ zeroinitializer, %4 ], !dbg !56
  %54 = phi <8 x float> [ %73, %49 ], [ zeroinitializer, %4 ], !dbg !56
  %55 = phi <8 x float> [ %71, %49 ], [ zeroinitializer, %4 ], !dbg !56
  %56 = phi <8 x float> [ %69, %49 ], [ zeroinitializer, %4 ], !dbg !56
  %57 = phi <8 x float> [ %67, %49 ], [ zeroinitializer, %4 ], !dbg !56
  %58 = phi i32 [ %82, %49 ], [ 0, %4 ]
    #dbg_value(i32 %58, !46, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !63)
  %59 = shl nsw i32 %58, 10, !dbg !72
  %60 = or disjoint i32 %59, %5, !dbg !73
  %61 = zext nneg i32 %60 to i64, !dbg !74
  %62 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %0, i64 %61, !dbg !74
  %63 = load <8 x float>, ptr addrspace(1) %62, align 32, !dbg !74, !tbaa !61, !amdgpu.noclobber !62
    #dbg_value(<8 x float> %63, !48, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !75)
  %64 = getelementptr inbounds nuw <8 x float>, ptr addrspace(1) %1, i64 %61, !dbg !76
  %65 = load <8 x float>, ptr addrspace(1) %64, align 32, !dbg !76, !tbaa !61, !amdgpu.noclobber !62
    #dbg_value(<8 x float> %65, !51, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !75)
    #dbg_value(i32 0, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
    #dbg_value(i32 0, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
  %66 = shufflevector <8 x float> %63, <8 x float> poison, <8 x i32> zeroinitializer, !dbg !78
  %67 = tail call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %66, <8 x float> %65, <8 x float> %57), !dbg !80
    #dbg_value(i32 1, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
  %68 = shufflevector <8 x float> %63, <8 x float> poison, <8 x i32> <i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1>, !dbg !78
  %69 = tail call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %68, <8 x float> %65, <8 x float> %56), !dbg !80
    #dbg_value(i32 2, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
  %70 = shufflevector <8 x float> %63, <8 x float> poison, <8 x i32> <i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2>, !dbg !78
  %71 = tail call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %70, <8 x float> %65, <8 x float> %55), !dbg !80
    #dbg_value(i32 3, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
  %72 = shufflevector <8 x float> %63, <8 x float> poison, <8 x i32> <i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3>, !dbg !78
  %73 = tail call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %72, <8 x float> %65, <8 x float> %54), !dbg !80
    #dbg_value(i32 4, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
  %74 = shufflevector <8 x float> %63, <8 x float> poison, <8 x i32> <i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4>, !dbg !78
  %75 = tail call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %74, <8 x float> %65, <8 x float> %53), !dbg !80
    #dbg_value(i32 5, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
  %76 = shufflevector <8 x float> %63, <8 x float> poison, <8 x i32> <i32 5, i32 5, i32 5, i32 5, i32 5, i32 5, i32 5, i32 5>, !dbg !78
  %77 = tail call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %76, <8 x float> %65, <8 x float> %52), !dbg !80
    #dbg_value(i32 6, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
  %78 = shufflevector <8 x float> %63, <8 x float> poison, <8 x i32> <i32 6, i32 6, i32 6, i32 6, i32 6, i32 6, i32 6, i32 6>, !dbg !78
  %79 = tail call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %78, <8 x float> %65, <8 x float> %51), !dbg !80
    #dbg_value(i32 7, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
  %80 = shufflevector <8 x float> %63, <8 x float> poison, <8 x i32> <i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7>, !dbg !78
  %81 = tail call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %80, <8 x float> %65, <8 x float> %50), !dbg !80
    #dbg_value(i32 8, !52, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !77)
  %82 = add nuw nsw i32 %58, 1, !dbg !81
    #dbg_value(i32 %82, !46, !DIExpression(DW_OP_constu, 5, DW_OP_swap, DW_OP_xderef), !63)
  %83 = icmp eq i32 %82, %3, !dbg !64
  br i1 %83, label %11, label %49, !dbg !65, !llvm.loop !82
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <8 x float> @llvm.fmuladd.v8f32(<8 x float>, <8 x float>, <8 x float>) #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!opencl.ocl.version = !{!7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "matmul.cl", directory: ".", checksumkind: CSK_MD5, checksum: "5f317d0034501bebf2655b0fbee1bfeb")
!2 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !{i32 1, !"wchar_size", i32 4}
!6 = !{i32 8, !"PIC Level", i32 2}
!7 = !{i32 1, i32 2}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !DISubprogram(name: "matmul", scope: !1, file: !1, line: 9, type: !13, scopeLine: 10, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !25)
!13 = !DISubroutineType(cc: DW_CC_LLVM_DeviceKernel, types: !14)
!14 = !{null, !15, !15, !23, !24}
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16, size: 64)
!16 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !17)
!17 = !DIDerivedType(tag: DW_TAG_typedef, name: "float8", file: !18, line: 119, baseType: !19)
!18 = !DIFile(filename: "/usr/lib/llvm-22/lib/clang/22/include/opencl-c-base.h", directory: "", checksumkind: CSK_MD5, checksum: "be11a690c37450a0034f006875ffc62b")
!19 = !DICompositeType(tag: DW_TAG_array_type, baseType: !20, size: 256, flags: DIFlagVector, elements: !21)
!20 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!21 = !{!22}
!22 = !DISubrange(count: 8)
!23 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !17, size: 64)
!24 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!25 = !{!26, !27, !28, !29}
!26 = !DILocalVariable(name: "A", arg: 1, scope: !12, file: !1, line: 9, type: !15)
!27 = !DILocalVariable(name: "B", arg: 2, scope: !12, file: !1, line: 9, type: !15)
!28 = !DILocalVariable(name: "C", arg: 3, scope: !12, file: !1, line: 9, type: !23)
!29 = !DILocalVariable(name: "depth", arg: 4, scope: !12, file: !1, line: 9, type: !24)
!30 = !{i32 1, i32 1, i32 1, i32 0}
!31 = !{!"none", !"none", !"none", !"none"}
!32 = !{!"float8*", !"float8*", !"float8*", !"int"}
!33 = !{!"float __attribute__((ext_vector_type(8)))*", !"float __attribute__((ext_vector_type(8)))*", !"float __attribute__((ext_vector_type(8)))*", !"int"}
!34 = !{!"const", !"const", !"", !""}
!35 = !DILocation(line: 0, scope: !12)
!36 = !DILocalVariable(name: "A", arg: 1, scope: !37, file: !1, line: 9, type: !15)
!37 = distinct !DISubprogram(name: "matmul", linkageName: "__clang_ocl_kern_imp_matmul", scope: !1, file: !1, line: 9, type: !13, scopeLine: 10, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !38)
!38 = !{!36, !39, !40, !41, !42, !43, !44, !46, !48, !51, !52, !54}
!39 = !DILocalVariable(name: "B", arg: 2, scope: !37, file: !1, line: 9, type: !15)
!40 = !DILocalVariable(name: "C", arg: 3, scope: !37, file: !1, line: 9, type: !23)
!41 = !DILocalVariable(name: "depth", arg: 4, scope: !37, file: !1, line: 9, type: !24)
!42 = !DILocalVariable(name: "item", scope: !37, file: !1, line: 11, type: !24)
!43 = !DILocalVariable(name: "scale", scope: !37, file: !1, line: 12, type: !17)
!44 = !DILocalVariable(name: "tile", scope: !37, file: !1, line: 13, type: !45)
!45 = !DICompositeType(tag: DW_TAG_array_type, baseType: !17, size: 2048, elements: !21)
!46 = !DILocalVariable(name: "k", scope: !47, file: !1, line: 14, type: !24)
!47 = distinct !DILexicalBlock(scope: !37, file: !1, line: 14, column: 5)
!48 = !DILocalVariable(name: "column", scope: !49, file: !1, line: 15, type: !17)
!49 = distinct !DILexicalBlock(scope: !50, file: !1, line: 14, column: 37)
!50 = distinct !DILexicalBlock(scope: !47, file: !1, line: 14, column: 5)
!51 = !DILocalVariable(name: "row", scope: !49, file: !1, line: 16, type: !17)
!52 = !DILocalVariable(name: "i", scope: !53, file: !1, line: 17, type: !24)
!53 = distinct !DILexicalBlock(scope: !49, file: !1, line: 17, column: 9)
!54 = !DILocalVariable(name: "i", scope: !55, file: !1, line: 20, type: !24)
!55 = distinct !DILexicalBlock(scope: !37, file: !1, line: 20, column: 5)
!56 = !DILocation(line: 0, scope: !37, inlinedAt: !57)
!57 = distinct !DILocation(line: 10, column: 1, scope: !12)
!58 = !DILocation(line: 11, column: 16, scope: !37, inlinedAt: !57)
!59 = !DILocation(line: 12, column: 27, scope: !37, inlinedAt: !57)
!60 = !DILocation(line: 12, column: 20, scope: !37, inlinedAt: !57)
!61 = !{!10, !10, i64 0}
!62 = !{}
!63 = !DILocation(line: 0, scope: !47, inlinedAt: !57)
!64 = !DILocation(line: 14, column: 23, scope: !50, inlinedAt: !57)
!65 = !DILocation(line: 14, column: 5, scope: !47, inlinedAt: !57)
!66 = !DILocation(line: 0, scope: !55, inlinedAt: !57)
!67 = !DILocation(line: 21, column: 35, scope: !68, inlinedAt: !57)
!68 = distinct !DILexicalBlock(scope: !55, file: !1, line: 20, column: 5)
!69 = !DILocation(line: 21, column: 25, scope: !68, inlinedAt: !57)
!70 = !DILocation(line: 21, column: 9, scope: !68, inlinedAt: !57)
!71 = !DILocation(line: 22, column: 1, scope: !12)
!72 = !DILocation(line: 15, column: 29, scope: !49, inlinedAt: !57)
!73 = !DILocation(line: 15, column: 36, scope: !49, inlinedAt: !57)
!74 = !DILocation(line: 15, column: 25, scope: !49, inlinedAt: !57)
!75 = !DILocation(line: 0, scope: !49, inlinedAt: !57)
!76 = !DILocation(line: 16, column: 22, scope: !49, inlinedAt: !57)
!77 = !DILocation(line: 0, scope: !53, inlinedAt: !57)
!78 = !DILocation(line: 18, column: 24, scope: !79, inlinedAt: !57)
!79 = distinct !DILexicalBlock(scope: !53, file: !1, line: 17, column: 9)
!80 = !DILocation(line: 18, column: 21, scope: !79, inlinedAt: !57)
!81 = !DILocation(line: 14, column: 33, scope: !50, inlinedAt: !57)
!82 = distinct !{!82, !65, !83}
!83 = !DILocation(line: 19, column: 5, scope: !47, inlinedAt: !57)
