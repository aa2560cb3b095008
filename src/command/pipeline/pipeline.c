/* The commands that look along a history, or carry it on with llc, and what they share. */
#include "command/pipeline/pipeline.h"

#include "command/groups.h"
#include "llc/timeline.h"

json_t *pipeline_describe(const Revision *revision)
{
    return json_pack("{si so}", "state", revision->number, "pass",
                     result_string(*revision->pass ? revision->pass : "as read"));
}

Revision *pipeline_baseline(const Function *fn)
{
    Revision *origin = timeline_origin(fn);
    return origin ? origin : history_root(fn);
}

const Command pipeline_commands[] = {
    {
        .name = "against",
        .usage = "[--llc=PATH] [--clear] [--off] [FILE] [LLC-FLAG...]",
        .summary = "Open a second compile beside this one",
        .details =
            "With no FILE, the open IR is compiled again, by another llc or with more flags: "
            "against --llc=llc-19, or against -O1. --clear first drops the flags that this compile "
            "was given, except those for the target. FILE may be of any kind that open takes.\n\n"
            "From then on timeline shows both compiles, diff compares them after any pass, and "
            "check runs one against the other. Functions are paired by name. --off closes the "
            "second compile, and so does opening another file.",
        .flags = NEEDS_FILE | LOGGED,
        .run = pipeline_against,
    },
    {
        .name = "diff",
        .usage = "[--run] [--own] [--context=N] [STATE] [STATE]",
        .summary = "Show what differs between two states, ignoring renumbering and allocation",
        .details =
            "A state is named as for goto; STATE^ is the one before it. The second is the "
            "present one unless given. With neither, it shows your own changes, or at a state of "
            "llc's pipeline what that pass did.\n\n"
            "With --run the two words are passes. Each is run from the present state, the "
            "results are compared, and nothing is kept: diff --run fold-copies "
            "llc:si-fold-operands.\n\n"
            "After against, it goes from the other compile to this one, both taken after the same "
            "pass: the one that you name, or the present one. That ignores the numbers of "
            "physical registers too, and how LLVM versions spell the same thing. With --own or "
            "two states it stays within this compile.\n\n"
            "Lines are marked - for before, + for after and > for moved. Flags such as killed do "
            "not count.",
        .flags = NEEDS_FUNCTION,
        .run = pipeline_diff,
        .show = pipeline_show_diff,
    },
    {
        .name = "blame",
        .usage = "[PLACE]",
        .summary = "Name the pass that created an instruction, and each that changed it",
        .details =
            "It follows the instruction through renaming and allocation. A move that a copy was "
            "expanded into is still that copy; a copy that replaces anything else is new. Across "
            "llc's passes identity is worked out from the text, and blame says where the text "
            "left it open.",
        .flags = NEEDS_FUNCTION,
        .run = pipeline_blame,
        .show = pipeline_show_blame,
    },
    {
        .name = "timeline",
        .usage = "[--all] [--own]",
        .summary =
            "Tabulate and plot instructions, copies, spills and peak pressure across the passes",
        .details =
            "There is a row for each pass on the way to the present state, and on to where redo "
            "leads. Spills counts the saves and reloads of spill slots and lanes. --all adds the "
            "passes of llc's that changed nothing, or only flags and slot indexes.\n\n"
            "After against, it shows both compiles unless given --own. It marks the first pass "
            "after which their code differs, and the pass that opens the gap in their pressure.",
        .flags = NEEDS_FUNCTION,
        .run = pipeline_timeline,
        .show = pipeline_show_timeline,
    },
    {
        .name = "finish",
        .usage = "[--after=PASS] [--force] [FILE]",
        .summary = "Let llc finish the compile from here, beside an unedited control",
        .details =
            "llc resumes twice: from the last state of its own pipeline, which is the control, "
            "and from the present one. Both become branches of the history, and the result is "
            "compared with the control. Resuming often changes what llc does, so the control is "
            "compared with the real compile too. For a .mir file, --after names the pass that it "
            "was written after, and the control is the state as read. FILE gets the assembly.",
        .flags = NEEDS_FUNCTION | EDITS,
        .run = pipeline_finish,
        .show = pipeline_show_finish,
    },
    {0},
};
