#include "pass/switches.h"

const Switch switch_table[] = {
    {"saddr.scratch",
     "What a scratch SADDR access gets when its address is in a VGPR",
     {"readfirstlane", "convert"},
     true,
     offsetof(Switches, convert_scratch)},
    {"fold.physreg-dest",
     "When an immediate is folded into a copy to a physical register",
     {"never", "cross-class"},
     true,
     offsetof(Switches, fold_cross_class)},
    {"fold.constant-physregs",
     "Whether copies of constant physical registers are folded",
     {"off", "on"},
     true,
     offsetof(Switches, fold_constant_physregs)},
    {"fold.failed-commute",
     "Whether an add stays commuted when a literal fits neither of its sources",
     {"undo", "keep"},
     true,
     offsetof(Switches, fold_keeps_commute)},
    {"split.vector-copy",
     "Which copy joins the halves of a split vector range",
     {"pred-copy", "wwm-copy"},
     true,
     offsetof(Switches, split_with_wwm_copy)},
    {"lower.whole-wave",
     "Whether whole-wave data is copied with all lanes switched on",
     {"on", "off"},
     false,
     offsetof(Switches, ignore_whole_wave)},
    {"expand.dead-parts",
     "What becomes of the parts of a copy that are not live",
     {"skip", "copy"},
     true,
     offsetof(Switches, copy_dead_parts)},
    {0},
};

static bool *field_of(const Switches *switches, const Switch *row)
{
    return (bool *)((const char *)switches + row->offset);
}

const char *switch_value(const Switches *switches, const Switch *row)
{
    return row->values[*field_of(switches, row)];
}

bool switch_set(Switches *switches, const char *name, const char *value, GError **error)
{
    const char *nearest = NULL;
    const Switch *row = switch_table;
    for (; row->name && !g_str_equal(row->name, name); row++)
        diag_consider(&nearest, name, row->name);
    if (!row->name)
        return diag_fail(error, "there is no switch '%s'%s", name, diag_suggestion(nearest).text);
    if (!g_str_equal(value, row->values[0]) && !g_str_equal(value, row->values[1]))
        return diag_fail(error, "%s is '%s' or '%s', not '%s'", name, row->values[0],
                         row->values[1], value);
    *field_of(switches, row) = g_str_equal(value, row->values[1]);
    return true;
}

bool switch_set_like(Switches *switches, const char *style, GError **error)
{
    bool like_llvm = g_str_equal(style, "llvm22");
    if (!like_llvm && !g_str_equal(style, "reviews"))
        return diag_fail(error, "the passes can be like 'llvm22' or 'reviews', not '%s'", style);
    for (const Switch *row = switch_table; row->name; row++)
        *field_of(switches, row) = like_llvm && row->llvm22;
    return true;
}
