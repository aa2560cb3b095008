AM_CPPFLAGS = -I$(srcdir)/src -D_GNU_SOURCE -DPKGDATADIR='"$(pkgdatadir)"' $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra
LDADD = $(DEPS_LIBS) -lm

bin_PROGRAMS = mirdbg
mirdbg_SOURCES = $(debugger_sources) src/main.c

debugger_sources = \
	src/options.c src/options.h \
	src/analysis/cfg/bundle.c src/analysis/cfg/bundle.h src/analysis/cfg/cfg.h \
	src/analysis/cfg/dominators.c src/analysis/cfg/graph.c src/analysis/cfg/graph.h \
	src/analysis/cfg/loops.c src/analysis/cfg/point.h src/analysis/cfg/ssa.c \
	src/analysis/exec/divergence.c src/analysis/exec/divergence.h src/analysis/exec/lanes.c \
	src/analysis/exec/lanes.h src/analysis/exec/whole_wave.c src/analysis/exec/whole_wave.h \
	src/analysis/live/accesses.c src/analysis/live/accesses.h src/analysis/live/flow.c \
	src/analysis/live/flow.h src/analysis/live/liveness.c src/analysis/live/liveness.h \
	src/analysis/live/pressure.c src/analysis/live/profile.c src/analysis/live/profile.h \
	src/analysis/live/range.c src/analysis/live/range.h src/analysis/live/references.c \
	src/analysis/live/references.h src/analysis/live/regions.c src/analysis/live/regions.h \
	src/analysis/live/tracker.c src/analysis/live/tracker.h \
	src/analysis/resources/live_groups.c src/analysis/resources/live_groups.h \
	src/analysis/resources/origin.c src/analysis/resources/origin.h \
	src/analysis/resources/resources.c src/analysis/resources/resources.h \
	src/analysis/resources/shortage.c src/analysis/resources/shortage.h \
	src/analysis/resources/spills.c src/analysis/resources/spills.h \
	src/analysis/resources/storage.c src/analysis/resources/storage.h \
	src/analysis/resources/usage.c src/analysis/resources/usage.h \
	src/analysis/verify/blocks.c src/analysis/verify/lanes.c src/analysis/verify/operands.c \
	src/analysis/verify/undefined.c src/analysis/verify/undefined.h \
	src/analysis/verify/values.c src/analysis/verify/verifier.h src/analysis/verify/verify.c \
	src/analysis/verify/verify.h \
	src/analysis/verify/timing/findings.c src/analysis/verify/timing/findings.h \
	src/analysis/verify/timing/gaps.c src/analysis/verify/timing/gaps.h \
	src/analysis/verify/timing/issue.c src/analysis/verify/timing/issue.h \
	src/analysis/verify/timing/outstanding.c src/analysis/verify/timing/outstanding.h \
	src/analysis/verify/timing/stage.c src/analysis/verify/timing/stage.h \
	src/analysis/verify/timing/timing.c src/analysis/verify/timing/timing.h \
	src/analysis/verify/timing/units.c src/analysis/verify/timing/units.h \
	src/analysis/verify/timing/wait_states.c src/analysis/verify/timing/wait_states.def \
	src/analysis/verify/timing/waits.c \
	src/base/arena.c src/base/arena.h src/base/bitset.h src/base/diag.c src/base/diag.h \
	src/base/extras.c src/base/extras.h src/base/file.c src/base/file.h src/base/input.c \
	src/base/input.h src/base/interrupt.c src/base/interrupt.h src/base/limits.h \
	src/base/memo.h src/base/patchwork.c src/base/patchwork.h src/base/paths.c \
	src/base/paths.h src/base/source.c src/base/source.h src/base/span.c src/base/span.h \
	src/check/audit.c src/check/audit.h src/check/background.c src/check/background.h \
	src/check/bisect.c src/check/bisect.h src/check/hang.c src/check/hang.h \
	src/check/judgement.h src/check/outcome.c src/check/outcome.h src/check/outline.c \
	src/check/outline.h src/check/parting.c src/check/parting.h src/check/sample.c \
	src/check/sample.h src/check/tester.c src/check/tester.h src/check/trial.c \
	src/check/trial.h src/check/version.c src/check/version.h src/check/witness.c \
	src/check/witness.h src/check/workers.c src/check/workers.h \
	src/check/proof/bdd.c src/check/proof/bdd.h src/check/proof/builder.c \
	src/check/proof/builder.h src/check/proof/classify.c src/check/proof/classify.h \
	src/check/proof/compound.c src/check/proof/computation.c src/check/proof/computation.h \
	src/check/proof/control.c src/check/proof/execs.c src/check/proof/execs.h \
	src/check/proof/explain.c src/check/proof/goals.c src/check/proof/graph.c \
	src/check/proof/graph.h src/check/proof/masks.c src/check/proof/masks.h \
	src/check/proof/moves.c src/check/proof/operation.c src/check/proof/order.c \
	src/check/proof/order.h src/check/proof/proof.h src/check/proof/prove.c \
	src/check/proof/prover.h src/check/proof/segments.c src/check/proof/ssa.c \
	src/check/proof/triples.c src/check/proof/triples.h \
	src/check/search/aim.c src/check/search/aim.h src/check/search/force.c \
	src/check/search/force.h src/check/search/invert.c src/check/search/invert.h \
	src/check/search/press.c src/check/search/probe.c src/check/search/probe.h \
	src/check/search/search.c src/check/search/search.h src/check/search/state.h \
	src/check/source/leeway.c src/check/source/leeway.h src/check/source/source.c \
	src/check/source/source.h \
	src/command/analysis.c src/command/analysis.h src/command/bisect.c src/command/bisect.h \
	src/command/break.c src/command/cfg.c src/command/edit.c src/command/file.c \
	src/command/finding.c src/command/finding.h src/command/flags.c src/command/groups.c \
	src/command/groups.h src/command/help.c src/command/history.c src/command/list.c \
	src/command/llc.c src/command/measure.c src/command/pass.c src/command/reduce.c \
	src/command/report.c src/command/rewrite.c src/command/set.c src/command/source.c \
	src/command/source.h src/command/split.c src/command/verify.c src/command/why.c \
	src/command/check/check.c src/command/check/check.h src/command/check/result.c \
	src/command/check/result.h \
	src/command/live/live.c src/command/live/peak.c src/command/live/resources.c \
	src/command/live/results.c src/command/live/results.h src/command/live/spills.c \
	src/command/pipeline/against.c src/command/pipeline/blame.c src/command/pipeline/diff.c \
	src/command/pipeline/finish.c src/command/pipeline/paired.c \
	src/command/pipeline/pipeline.c src/command/pipeline/pipeline.h \
	src/command/pipeline/timeline.c \
	src/command/wave/look.c src/command/wave/opcodes.c src/command/wave/run.c \
	src/command/wave/run.h src/command/wave/status.c src/command/wave/values.c \
	src/command/wave/wave.c src/command/wave/wave.h \
	src/compare/adopt.c src/compare/adopt.h src/compare/blame.c src/compare/blame.h \
	src/compare/dataflow.c src/compare/dataflow.h src/compare/diff.c src/compare/diff.h \
	src/compare/key.h src/compare/match.c src/compare/match.h src/compare/score.c \
	src/compare/score.h src/compare/spelling.c src/compare/spelling.h \
	src/function/budget.c src/function/budget.h src/function/conventions.c \
	src/function/conventions.h src/function/frame.c src/function/frame.h \
	src/function/inputs.c src/function/inputs.h src/function/mode.c src/function/mode.h \
	src/function/occupancy.c src/function/occupancy.h src/function/source_loc.c \
	src/function/source_loc.h src/function/variables.c src/function/variables.h \
	src/function/version.c src/function/version.h src/function/work_group.c \
	src/function/work_group.h \
	src/ir/assembly.c src/ir/assembly.h src/ir/cache.c src/ir/cache.h src/ir/change.c \
	src/ir/change.h src/ir/debug_loc.c src/ir/debug_loc.h src/ir/draft.c src/ir/draft.h \
	src/ir/edit.c src/ir/edit.h src/ir/function.c src/ir/history.c src/ir/history.h \
	src/ir/instr.c src/ir/instr_flags.def src/ir/ir.h src/ir/journal.c src/ir/journal.h \
	src/ir/memory_operand.c src/ir/memory_operand.h src/ir/module.c src/ir/module.h \
	src/ir/tokens.c src/ir/tokens.h src/ir/vreg.c \
	src/llc/align.c src/llc/align.h src/llc/analyses.c src/llc/analyses.h src/llc/assembly.c \
	src/llc/assembly.h src/llc/capture.c src/llc/capture.h src/llc/figures.c \
	src/llc/figures.h src/llc/handover.c src/llc/handover.h src/llc/load.c src/llc/load.h \
	src/llc/log.c src/llc/log.h src/llc/parts.c src/llc/parts.h src/llc/process.c \
	src/llc/process.h src/llc/program.c src/llc/program.h src/llc/record.c src/llc/record.h \
	src/llc/respell.c src/llc/respell.h src/llc/resume.c src/llc/resume.h \
	src/llc/round_trip.c src/llc/round_trip.h src/llc/selection.c src/llc/selection.h \
	src/llc/snapshot.c src/llc/snapshot.h src/llc/source.c src/llc/source.h \
	src/llc/timeline.c src/llc/timeline.h \
	src/llvmir/attributes.c src/llvmir/attributes.h src/llvmir/entities.c \
	src/llvmir/entities.h src/llvmir/metadata.c src/llvmir/metadata.h src/llvmir/module.c \
	src/llvmir/module.h src/llvmir/signature.c src/llvmir/signature.h \
	src/pass/commute.c src/pass/commute.h src/pass/driver.c src/pass/driver.h \
	src/pass/edits.c src/pass/edits.h src/pass/lower_pred_copy.c src/pass/pass.c \
	src/pass/pass.h src/pass/spare.c src/pass/spare.h src/pass/switches.c \
	src/pass/switches.h \
	src/pass/expand/agpr.c src/pass/expand/expand.c src/pass/expand/expansion.h \
	src/pass/expand/moves.c src/pass/expand/tuple.c src/pass/expand/writers.c \
	src/pass/expand/writers.h \
	src/pass/fold/agpr.c src/pass/fold/copy.c src/pass/fold/evaluate.c src/pass/fold/fold.h \
	src/pass/fold/frame.c src/pass/fold/move.c src/pass/fold/offer.c src/pass/fold/operand.c \
	src/pass/fold/output.c src/pass/fold/packed.c src/pass/fold/pass.c src/pass/fold/phi.c \
	src/pass/fold/vcc.c src/pass/fold/words.c \
	src/pass/saddr/address.c src/pass/saddr/address.h src/pass/saddr/bridge.c \
	src/pass/saddr/bridge.h src/pass/saddr/carry.c src/pass/saddr/carry.h \
	src/pass/saddr/condition.c src/pass/saddr/condition.h src/pass/saddr/crossing.c \
	src/pass/saddr/crossing.h src/pass/saddr/emit.c src/pass/saddr/emit.h \
	src/pass/saddr/fixer.c src/pass/saddr/fixer.h src/pass/saddr/idiom.c \
	src/pass/saddr/join.c src/pass/saddr/join.h src/pass/saddr/m0.c src/pass/saddr/m0.h \
	src/pass/saddr/move.c src/pass/saddr/move.h src/pass/saddr/saddr.c \
	src/pass/saddr/score.c src/pass/saddr/score.h src/pass/saddr/stay.c \
	src/pass/saddr/stay.h src/pass/saddr/twins.def src/pass/saddr/valu.c \
	src/pass/saddr/valu.h src/pass/saddr/waterfall.c src/pass/saddr/waterfall.h \
	src/pass/saddr/wide.c \
	src/pass/split/interval.c src/pass/split/interval.h src/pass/split/peak.c \
	src/pass/split/rewrite.c src/pass/split/safety.c src/pass/split/shapes.c \
	src/pass/split/split.h src/pass/split/web.c src/pass/split/web.h \
	src/reduce/checks.c src/reduce/checks.h src/reduce/edits.c src/reduce/edits.h \
	src/reduce/failure.c src/reduce/failure.h src/reduce/ir.c src/reduce/ir.h \
	src/reduce/lit.c src/reduce/lit.h src/reduce/mend.c src/reduce/mend.h \
	src/reduce/passes.c src/reduce/passes.h src/reduce/reduce.c src/reduce/reduce.h \
	src/script/build.c src/script/build.h src/script/definition.c src/script/definition.h \
	src/script/handle.c src/script/handle.h src/script/interpreter.c \
	src/script/interpreter.h src/script/json.c src/script/json.h src/script/observer.c \
	src/script/observer.h src/script/runaway.c src/script/runaway.h src/script/script.c \
	src/script/script.h src/script/value.c src/script/value.h \
	src/script/bind/bind.h src/script/bind/block.c src/script/bind/command.c \
	src/script/bind/edit.c src/script/bind/function.c src/script/bind/instr.c \
	src/script/bind/operand.c src/script/bind/reg.c src/script/bind/resources.c \
	src/script/bind/session.c src/script/bind/target.c \
	src/script/rule/between.c src/script/rule/between.h src/script/rule/consult.c \
	src/script/rule/consult.h src/script/rule/match.c src/script/rule/match.h \
	src/script/rule/pattern.c src/script/rule/pattern.h src/script/rule/rewrite.c \
	src/script/rule/rewrite.h src/script/rule/rules.c src/script/rule/rules.h \
	src/script/rule/safety.c src/script/rule/safety.h \
	src/script/scripted/command.c src/script/scripted/pass.c \
	src/session/against.c src/session/against.h src/session/arguments.c \
	src/session/arguments.h src/session/breakpoints.c src/session/breakpoints.h \
	src/session/command.c src/session/command.h src/session/filter.c src/session/filter.h \
	src/session/measure.c src/session/measure.h src/session/open.c src/session/open.h \
	src/session/place.c src/session/place.h src/session/replay.c src/session/replay.h \
	src/session/rescue.c src/session/rescue.h src/session/result.c src/session/result.h \
	src/session/session.c src/session/session.h src/session/step_faults.c \
	src/session/step_faults.h src/session/stepper.c src/session/stepper.h \
	src/session/transaction.c src/session/transaction.h src/session/unsaved.c \
	src/target/class.c src/target/class.h src/target/counters.c src/target/counters.h \
	src/target/dwords.c src/target/dwords.h src/target/gpu.c src/target/gpu.h \
	src/target/modifiers.h src/target/opcode.c src/target/opcode.h src/target/operand.c \
	src/target/operand.h src/target/operand_names.def src/target/reg.c src/target/reg.h \
	src/target/relatives.c src/target/relatives.h src/target/spell.c src/target/spell.h \
	src/target/traits.c src/target/traits.def src/target/traits.h \
	src/target/facts/classes.def src/target/facts/encoded.def src/target/facts/features.def \
	src/target/facts/flags.def src/target/facts/gpus.def src/target/facts/implicits.def \
	src/target/facts/masks.def src/target/facts/members.def src/target/facts/opcodes.def \
	src/target/facts/operands.def src/target/facts/relations.def src/target/facts/shapes.def \
	src/target/facts/specials.def src/target/facts/subclasses.def \
	src/target/facts/subregs.def src/target/facts/version.def \
	src/target/legal/fields.c src/target/legal/fields.h src/target/legal/inline.c \
	src/target/legal/legal.c src/target/legal/legal.h \
	src/text/detach.c src/text/detach.h src/text/document.c src/text/document.h \
	src/text/header.c src/text/header.h src/text/ir_stub.c src/text/ir_stub.h \
	src/text/kind.c src/text/kind.h src/text/margin.c src/text/margin.h src/text/paste.c \
	src/text/paste.h src/text/print.c src/text/print.h src/text/producer.c \
	src/text/producer.h src/text/registers.c src/text/registers.h src/text/renumber.c \
	src/text/renumber.h src/text/repair.c src/text/repair.h src/text/target_flags.c \
	src/text/unnamed.c src/text/unnamed.h src/text/yaml.c src/text/yaml.h \
	src/text/dump/dump.c src/text/dump/dump.h src/text/dump/entry.c \
	src/text/parse/instr.c src/text/parse/mask.c src/text/parse/operand.c \
	src/text/parse/parser.c src/text/parse/parser.h \
	src/text/read/body.c src/text/read/read.c src/text/read/read.h \
	src/text/write/body.c src/text/write/body.h src/text/write/write.c \
	src/text/write/write.h \
	src/ui/complete.c src/ui/complete.h src/ui/editor.c src/ui/editor.h src/ui/line.c \
	src/ui/line.h src/ui/ui.h src/ui/wait.c src/ui/wait.h \
	src/ui/repl/repl.c \
	src/ui/tui/cfg_pane.c src/ui/tui/commands.c src/ui/tui/find.c src/ui/tui/find.h \
	src/ui/tui/gutter.c src/ui/tui/history_pane.c src/ui/tui/immediate.c \
	src/ui/tui/immediate.h src/ui/tui/inspector_pane.c src/ui/tui/keys.c \
	src/ui/tui/lanes_pane.c src/ui/tui/listing_pane.c src/ui/tui/messages.c \
	src/ui/tui/mouse.c src/ui/tui/pager.c src/ui/tui/pen.c src/ui/tui/pen.h \
	src/ui/tui/picker.c src/ui/tui/pressure_panes.c src/ui/tui/prompt.c src/ui/tui/screen.c \
	src/ui/tui/status.c src/ui/tui/tui.c src/ui/tui/tui.h src/ui/tui/view.c \
	src/ui/tui/view.h \
	src/view/columns.c src/view/columns.h src/view/listing.c src/view/listing.h \
	src/view/tracks.c src/view/tracks.h \
	src/wave/address.h src/wave/group.c src/wave/group.h src/wave/interface.c \
	src/wave/interface.h src/wave/lanes.c src/wave/lanes.h src/wave/machine.c \
	src/wave/machine.h src/wave/memory.c src/wave/memory.h src/wave/observer.h \
	src/wave/program.h src/wave/races.c src/wave/races.h src/wave/trace.c src/wave/trace.h \
	src/wave/compile/arithmetic.c src/wave/compile/arithmetic.h src/wave/compile/assembly.c \
	src/wave/compile/calls.c src/wave/compile/compile.c src/wave/compile/compile.h \
	src/wave/compile/control.c src/wave/compile/copies.c src/wave/compile/decode.c \
	src/wave/compile/image.c src/wave/compile/lanes.c src/wave/compile/lanes.h \
	src/wave/compile/legacy.c src/wave/compile/library.c src/wave/compile/memory.c \
	src/wave/compile/refs.c src/wave/compile/rows.c \
	src/wave/generic/arithmetic.c src/wave/generic/buffers.c src/wave/generic/choices.h \
	src/wave/generic/control.c src/wave/generic/conversions.c src/wave/generic/floats.c \
	src/wave/generic/generic.h src/wave/generic/images.c src/wave/generic/inputs.c \
	src/wave/generic/integers.c src/wave/generic/intrinsics.c src/wave/generic/matrix.c \
	src/wave/generic/memory.c src/wave/generic/open.c src/wave/generic/operands.c \
	src/wave/generic/origin.c src/wave/generic/origin.h src/wave/generic/part.c \
	src/wave/generic/stand_in.c src/wave/generic/typed.c src/wave/generic/vectors.c \
	src/wave/generic/wide.c \
	src/wave/inputs/draw.c src/wave/inputs/draw.h src/wave/inputs/inputs.c \
	src/wave/inputs/inputs.h \
	src/wave/matrix/compile.c src/wave/matrix/layout.c src/wave/matrix/layout.h \
	src/wave/matrix/matrix.h src/wave/matrix/product.c src/wave/matrix/product.h \
	src/wave/ops/convert.c src/wave/ops/convert.h src/wave/ops/define.h \
	src/wave/ops/element.c src/wave/ops/element.h src/wave/ops/encoding.c \
	src/wave/ops/encoding.h src/wave/ops/floats.c src/wave/ops/integers.c \
	src/wave/ops/operation.c src/wave/ops/operation.h src/wave/ops/payload.h \
	src/wave/ops/variant.c src/wave/ops/variant.h \
	src/wave/run/access.h src/wave/run/address.c src/wave/run/arithmetic.c \
	src/wave/run/calls.c src/wave/run/control.c src/wave/run/effects.c \
	src/wave/run/effects.h src/wave/run/format.c src/wave/run/image.c src/wave/run/lanes.c \
	src/wave/run/memory.c src/wave/run/registers.c src/wave/run/stack.c src/wave/run/steps.h \
	src/wave/shader/attributes.c src/wave/shader/lanes.c src/wave/shader/plan.c \
	src/wave/shader/plan.h src/wave/shader/shader.h

nobase_dist_pkgdata_DATA = \
	examples/blur.cl examples/blur.ll examples/blur.mir examples/checksum.ll \
	examples/clamp.ll examples/constant-physreg-fold.mir \
	examples/dead-subregister-copies.mir examples/failed-commute.mir \
	examples/forward-copies.lua examples/lit-test.mir examples/matmul.cl examples/matmul.ll \
	examples/mul-to-shift.lua examples/no-fold-to-physregs.mir \
	examples/occupancy-regression.ll examples/peephole.mir examples/pred-copy.mir \
	examples/regression-gate examples/saddr-scratch.mir examples/saddr-to-vaddr.mir \
	examples/switches.lua \
	examples/llvm-bugs/aperture-from-null.ll \
	examples/llvm-bugs/bfloat-product-loses-minus-zero.ll \
	examples/llvm-bugs/bitcmp-flips-earlier-select.ll examples/llvm-bugs/bswap-64-true16.ll \
	examples/llvm-bugs/cttz-64-loses-clamp.ll examples/llvm-bugs/dot2-negates-with-abs.ll \
	examples/llvm-bugs/dot4-takes-or-for-add.ll examples/llvm-bugs/exp2-of-half-flushed.ll \
	examples/llvm-bugs/fneg-of-select-dropped.ll examples/llvm-bugs/fptoui-to-i1.ll \
	examples/llvm-bugs/gisel-bfloat-vector-convention.ll \
	examples/llvm-bugs/gisel-debug-value-unused.ll \
	examples/llvm-bugs/gisel-field-of-32-bits.ll \
	examples/llvm-bugs/gisel-high-half-of-sgpr.ll \
	examples/llvm-bugs/gisel-lds-fill-not-awaited.ll \
	examples/llvm-bugs/gisel-lds-in-callee.ll examples/llvm-bugs/gisel-mask-as-boolean.ll \
	examples/llvm-bugs/gisel-maximum-drops-nan.ll examples/llvm-bugs/gisel-movrel-64.ll \
	examples/llvm-bugs/gisel-sext-inreg-scalar.ll \
	examples/llvm-bugs/gisel-sext-inreg-vector.ll \
	examples/llvm-bugs/gisel-shuffle-dropped.ll \
	examples/llvm-bugs/gisel-sinks-before-exec.ll \
	examples/llvm-bugs/gisel-store-24-bit-vector.ll examples/llvm-bugs/gisel-uniform-phi.ll \
	examples/llvm-bugs/gisel-volatile-store-dropped.ll \
	examples/llvm-bugs/minus-zero-in-high-half.ll \
	examples/llvm-bugs/negative-literal-for-asm.ll examples/llvm-bugs/or-all-ones.ll \
	examples/llvm-bugs/poison-spoils-neighbour.ll \
	examples/llvm-bugs/preload-without-offset.ll \
	examples/llvm-bugs/promote-alloca-wrapped-index.ll \
	examples/llvm-bugs/release-without-wait.ll \
	examples/llvm-bugs/reload-in-whole-wave-mode.ll examples/llvm-bugs/rsq-of-denormal.ll \
	examples/llvm-bugs/scaled-offset-zext.ll examples/llvm-bugs/select-becomes-minimum.ll \
	examples/llvm-bugs/udiv-24-bits.ll examples/llvm-bugs/unsigned-index-as-signed.ll \
	examples/llvm-bugs/wave-reduce-add-constant.ll \
	examples/llvm-bugs/whole-wave-spill-to-agpr.ll examples/llvm-bugs/xcnt-lost-at-join.ll \
	examples/llvm-bugs/zero-minus-x.ll \
	lua/annotations.lua lua/prelude.lua \
	lua/mirdbg/copies.lua lua/mirdbg/pressure.lua lua/mirdbg/rules.lua

dist_man_MANS = \
	man/mirdbg-check.7 man/mirdbg-commands.7 man/mirdbg-copies.7 man/mirdbg-fold-copies.7 \
	man/mirdbg-lua.3 man/mirdbg-opcodes.7 man/mirdbg-pipeline.7 man/mirdbg-proof.7 \
	man/mirdbg-resources.7 man/mirdbg-saddr-to-vaddr.7 man/mirdbg-screen.7 \
	man/mirdbg-source.7 man/mirdbg-tutorial.7 man/mirdbg-verify.7 man/mirdbg-wave.7 \
	man/mirdbg.1

completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = src/ui/completion/mirdbg

install-data-hook:
	chmod +x $(DESTDIR)$(pkgdatadir)/examples/regression-gate

# A program in the build folder finds its Lua library and the examples beside it.
all-local:
	$(AM_V_at)for folder in lua examples; do test -e $$folder || $(LN_S) $(srcdir)/$$folder .; done
distclean-local:
	for folder in lua examples; do test ! -h $$folder || rm $$folder; done

TESTS = \
	tests/against.lua tests/analysis.lua tests/bisect.lua tests/check-inputs.lua \
	tests/check.lua tests/commands.lua tests/diff.lua tests/dump.lua tests/expand-copies.lua \
	tests/fold.lua tests/fuzz.lua tests/generic.lua tests/legal.lua tests/list.lua \
	tests/liveness-model.lua tests/llc.lua tests/lower-pred-copy.lua tests/outcome.lua \
	tests/project.lua tests/prompt.lua tests/proof-property.lua tests/proof.lua \
	tests/property.lua tests/read.lua tests/reduce.lua tests/repair.lua tests/replay.lua \
	tests/rescue.lua tests/resources.lua tests/saddr-opcodes.lua tests/saddr.lua \
	tests/screen-panes.lua tests/screen-terminal.lua tests/screen.lua tests/script-api.lua \
	tests/script-library.lua tests/script-manual.lua tests/script-rules.lua tests/source.lua \
	tests/split.lua tests/tutorial.lua tests/verify-timing.lua tests/verify-wait-states.lua \
	tests/verify.lua tests/wave-host.lua tests/wave-matrix.lua tests/wave-memory.lua \
	tests/wave-opcodes.lua tests/wave-shader.lua tests/wave.lua tests/work-group.lua \
	tests/write.lua

test_support = \
	tests/bench/README.md tests/bench/agreement.lua tests/bench/bisect.lua \
	tests/bench/check.lua tests/bench/commands.lua tests/bench/filter.lua \
	tests/bench/lua.lua tests/bench/pipeline.lua tests/bench/pressure.lua \
	tests/bench/scale.lua tests/bench/screen.lua tests/bench/verdicts.lua \
	tests/data/conventions.ll tests/data/copies.ll \
	tests/data/exec-copy-in-callee-saved.bad.mir \
	tests/data/exec-copy-in-callee-saved.good.mir tests/data/irreducible.mir \
	tests/data/lane-lost.bad.mir tests/data/lane-lost.good.mir tests/data/loop-exit-copy.mir \
	tests/data/lost-lanes.bad.mir tests/data/lost-lanes.good.mir tests/data/or-all-ones.mir \
	tests/data/overlapping-copy.bad.mir tests/data/overlapping-copy.good.mir \
	tests/data/proof-spills.ll tests/data/signal-midway.c tests/data/syntax.mir \
	tests/data/wave-kernels.c \
	tests/fuzz/commands.seed tests/fuzz/rule.seed tests/fuzz/run \
	tests/harness/bench.lua tests/harness/init.lua tests/harness/llvm_tests.lua \
	tests/harness/manual.lua tests/harness/shapes.lua tests/harness/wave_case.lua \
	tests/property/allocate.lua tests/property/generate.lua tests/property/walk.lua \
	tests/source/programs.lua \
	tests/terminal/init.lua

TEST_EXTENSIONS = .lua
LUA_LOG_COMPILER = $(LUA)
LUA_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
AM_TESTS_ENVIRONMENT = export MIRDBG='$(abs_builddir)/mirdbg' top_srcdir='$(abs_srcdir)' \
	LUA_PATH='$(abs_srcdir)/tests/?.lua;$(abs_srcdir)/tests/?/init.lua;;';

# Away from the checkout, the installed program finds its Lua library and does its main job.
installcheck-local:
	cd / && $(DESTDIR)$(bindir)/mirdbg --batch $(DESTDIR)$(pkgdatadir)/examples/blur.mir \
	    -l mirdbg/rules.lua -e 'run fold-copies' -e verify -e check
	test -s $(DESTDIR)$(mandir)/man1/mirdbg.1

# make bench [ONLY=filter] [FOLDER=DIR] [LLVM_TESTS=DIR] [SAMPLE=N]: see tests/bench/README.md.
bench: all
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) for script in $(srcdir)/tests/bench/$(ONLY)*.lua; do \
	    $(LUA) $$script $(FOLDER) || exit; done

# The command reference is made from the command table.
manual: all
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) $(LUA) -e 'io.write(require "harness.manual"())' \
	    >$(srcdir)/man/mirdbg-commands.7

# For a build with clang and -fsanitize=fuzzer-no-link: see HACKING.md.
EXTRA_PROGRAMS = fuzz
fuzz_SOURCES = $(debugger_sources) tests/fuzz/fuzz.c
fuzz_LDFLAGS = -fsanitize=fuzzer

# Rewrites src/target/facts from the LLVM that LLVM_CONFIG names.
LLVM_CONFIG = llvm-config-22
facts:
	`$(LLVM_CONFIG) --bindir`/clang++ -O1 `$(LLVM_CONFIG) --cxxflags --ldflags` -o generate-facts \
	    $(srcdir)/src/target/facts/generate.cpp `$(LLVM_CONFIG) --link-static --libs amdgpu` \
	    -lz -l:libzstd.so.1
	./generate-facts $(srcdir)/src/target/facts

.PHONY: bench facts manual
CLEANFILES = fuzz generate-facts
EXTRA_DIST = $(TESTS) $(test_support) HACKING.md bootstrap src/target/facts/generate.cpp
