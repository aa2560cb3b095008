#include "reduce/failure.h"

#include "analysis/verify/verify.h"
#include "command/check.h"
#include "command/pipeline/pipeline.h"
#include "llc/process.h"

const char *const failure_names[FAILURE_ANY] = {"crash", "verify", "check", "lua"};

static char *sign_fault(const Fault *fault)
{
    return g_strdup_printf("%s in %s", fault->kind,
                           fault->instr ? opcode_name(fault->instr->opcode) : "a block");
}

/* Their signatures, in order. */
static GPtrArray *find_faults(Function *fn)
{
    g_autoptr(GArray) faults = verify_function(fn);
    GPtrArray *signatures = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < faults->len; i++)
        g_ptr_array_add(signatures, sign_fault(&g_array_index(faults, Fault, i)));
    return signatures;
}

static char *find(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

/* The signal, the first cause given, the opcode and the pass; never a name or a number. */
static char *sign_crash(const char *message)
{
    static const char *const patterns[] = {
        "crashed \\(.*\\)|got nowhere|failed with status \\d+",
        "Bad machine code: [^*\n]*[^*\n ]|LLVM ERROR: [^:%$\\d\n]*|"
        "Assertion .*|UNREACHABLE .*|error: (?:.*: )?\\K[^%$\\d\n]*",
        "- instruction: (?:.* = )?(?:[a-z-]+ )*\\K[A-Z]\\w+",
        "Running pass \\K'[^']*'",
    };
    GString *signature = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autofree char *found = find(patterns[i], message);
        if (found)
            g_string_append_printf(signature, "%s%s", signature->len ? ", " : "", found);
    }
    return g_string_free(signature, false);
}

/* With no passes, the faults of the function itself are the failure. */
static char *sign_verify(const Failure *failure, Function *fn, const GPtrArray *earlier)
{
    g_autoptr(GPtrArray) faults = find_faults(fn);
    for (unsigned i = 0; i < faults->len; i++) {
        const char *fault = faults->pdata[i];
        bool is_old = *failure->passes && g_ptr_array_find_with_equal_func(
                                              (GPtrArray *)earlier, fault, g_str_equal, NULL);
        if (!is_old && (!failure->signature || g_str_equal(fault, failure->signature)))
            return g_strdup(fault);
    }
    return NULL;
}

static char *sign_check(const Failure *failure, Function *fn, GError **error)
{
    if (history_current(fn) == history_root(fn))
        return NULL;
    json_auto_t *result =
        check_revisions(failure->session, fn, history_root(fn), history_current(fn), error);
    if (!result || !g_str_equal(result_text(result, "verdict"), "differs"))
        return NULL;
    /* The opcode where the two first part is what ties the difference to its cause. */
    const json_t *witness = json_object_get(result, "witness"),
                 *parting = json_object_get(witness, "parting");
    g_autofree char *opcode = find("(?:^| )\\K[A-Z]\\w+", result_text(parting, "text"));
    return g_strdup_printf("%s differs%s%s", result_text(witness, "kind"),
                           opcode ? ", starting at " : "", opcode ? opcode : "");
}

static char *sign_lua(const Failure *failure, Function *fn, GError **error)
{
    bool holds = false;
    failure->session->scripting->holds(failure->session, failure->predicate, fn, NULL, &holds,
                                       error);
    return holds ? g_strdup(failure->predicate) : NULL;
}

static bool wants(const Failure *failure, FailureKind kind)
{
    return failure->kind == kind || failure->kind == FAILURE_ANY;
}

/* NULL if the function does not fail. */
static char *provoke(Failure *failure, Function *fn, const GPtrArray *faults, GError **error)
{
    g_autoptr(GError) fault = NULL;
    FailureKind kind = FAILURE_CRASH;
    char *signature = NULL;
    if (!pipeline_run_passes(failure->session, fn, failure->passes, &fault) &&
        fault->domain == PROCESS_ERROR && wants(failure, kind) &&
        (failure->kind == kind || fault->code != PROCESS_REFUSED)) {
        signature = sign_crash(fault->message);
        g_clear_error(&fault);
    }
    if (!fault && !signature && wants(failure, kind = FAILURE_VERIFY))
        signature = sign_verify(failure, fn, faults);
    if (!fault && !signature && wants(failure, kind = FAILURE_CHECK))
        signature = sign_check(failure, fn, &fault);
    if (!fault && failure->kind == FAILURE_LUA)
        signature = sign_lua(failure, fn, &fault);
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    if (signature && failure->kind == FAILURE_ANY)
        failure->kind = kind;
    return signature;
}

bool failure_pin(Failure *failure, Function *fn, GError **error)
{
    g_autoptr(GPtrArray) faults = find_faults(fn);
    failure->tolerated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < faults->len; i++)
        g_hash_table_add(failure->tolerated, g_strdup(faults->pdata[i]));
    failure->signature = provoke(failure, fn, faults, error);
    if (failure->signature || *error)
        return failure->signature;
    static const char *const absences[] = {
        [FAILURE_CRASH] = "llc does not crash",
        [FAILURE_VERIFY] = "verify finds no new fault",
        [FAILURE_CHECK] = "check finds no difference",
        [FAILURE_LUA] = "the predicate is false",
        [FAILURE_ANY] = "llc does not crash, and verify and check find nothing new",
    };
    return diag_fail(
        error, "there is nothing to reduce: %s %s, %s", *failure->passes ? "after" : "with",
        *failure->passes ? failure->passes : "no pass to run", absences[failure->kind]);
}

/* A candidate that is broken in a new way would fail for that reason instead. */
bool failure_recurs(Failure *failure, Function *fn, GError **error)
{
    g_autoptr(GPtrArray) faults = find_faults(fn);
    for (unsigned i = 0; i < faults->len; i++)
        if (!g_hash_table_contains(failure->tolerated, faults->pdata[i]))
            return false;
    g_autoptr(GError) fault = NULL;
    g_autofree char *signature = provoke(failure, fn, faults, &fault);
    if (g_error_matches(fault, DIAG_ERROR, DIAG_INTERRUPTED))
        g_propagate_error(error, g_steal_pointer(&fault));
    return g_strcmp0(signature, failure->signature) == 0;
}

void failure_clear(Failure *failure)
{
    g_free(failure->passes);
    g_free(failure->signature);
    g_clear_pointer(&failure->tolerated, g_hash_table_unref);
}
