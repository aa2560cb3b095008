; Wrong: the legalizer builds a <3 x s32> out of four values, and the next pass crashes on it.
; Right: the store is of twelve bytes.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1030 -global-isel -e "fails crashed (Segmentation fault), 'AMDGPUPostLegalizerCombiner'" %s
target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(1) %p) {
  %bytes = load <4 x i8>, ptr addrspace(1) %p
  %wide = zext <4 x i8> %bytes to <4 x i24>
  store <4 x i24> %wide, ptr addrspace(1) %p
  ret void
}
