; Wrong: a 64-bit operand of inline assembly is set by S_MOV_B64 -100, whose literal is zero-extended.
; Right: each half is moved by itself, as LLVM 19 does.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -e 'fails llc:peephole-opt' %s
target triple = "amdgcn-amd-amdhsa"

define void @f() {
  call void asm sideeffect "; use $0", "s"(i64 -100)
  ret void
}
