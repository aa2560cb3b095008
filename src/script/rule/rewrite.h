/* The instructions that a rule puts in place of the one that it matched. */
#pragma once

#include "ir/edit.h"
#include "script/rule/match.h"

enum { REWRITE_MAX_LINES = 16 };

typedef struct RuleRewrite {
    const RuleMatch *match;
    int count;
    Draft drafts[REWRITE_MAX_LINES];
    /* Whether the line spells out an implicit-def, and so vouches for what it writes there. */
    bool vouches[REWRITE_MAX_LINES];
} RuleRewrite;

/* From lines of MIR whose captures have been filled in. It may leave pending edits. */
bool rewrite_parse(RuleRewrite *rewrite, const RuleMatch *match, Span text, GError **error);
bool rewrite_changes_nothing(const RuleRewrite *rewrite);
/* Makes the edits, and erases the matched definitions that they leave unused. */
void rewrite_apply(RuleRewrite *rewrite);
