; Wrong: RegBankSelect gives up on the DBG_VALUE of a kernel argument that is not used.
; Right: debug information never stops a compile.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -global-isel -e 'fails failed with status 1, LLVM ERROR: unable to map instruction, DBG_VALUE' %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %unused, ptr addrspace(1) %p) !dbg !3 {
    #dbg_value(ptr addrspace(1) %unused, !8, !DIExpression(), !7)
  store i32 0, ptr addrspace(1) %p, !dbg !7
  ret void, !dbg !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocation(line: 1, scope: !3)
!8 = !DILocalVariable(name: "a", arg: 1, scope: !3, file: !1, line: 1, type: !9)
!9 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
