; Wrong: LDS that a callee shares with its one kernel already has an address, and yet its use becomes a trap.
; Right: the store happens, as it does with SelectionDAG.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -global-isel -e 'function callee' -e 'fails llc:legalizer' %s
target triple = "amdgcn-amd-amdhsa"

@counter = addrspace(3) global i32 poison

define void @callee(i32 %x) {
  store i32 %x, ptr addrspace(3) @counter
  ret void
}

define amdgpu_kernel void @kernel(i32 %x) {
  call void @callee(i32 %x)
  ret void
}
