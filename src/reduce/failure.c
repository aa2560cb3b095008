#include "reduce/failure.h"

#include "analysis/verify/verify.h"
#include "check/trial.h"
#include "compare/adopt.h"
#include "compare/diff.h"
#include "llc/handover.h"

const char *const failure_names[FAILURE_ANY] = {"crash", "verify", "check", "lua", "change"};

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

char *failure_sign_crash(const char *message)
{
    static const char *const patterns[] = {
        "crashed \\(.*\\)|got nowhere|failed with status \\d+",
        "Bad machine code: [^*\n]*[^*\n ]|LLVM ERROR: [^:%$\\d\n]*|"
        "Assertion .*|UNREACHABLE .*|error: (?:.*: )?\\K[^%$\\d\n]*",
        "(?:- instruction|LLVM ERROR: [^:\n]*): (?:.* = )?(?:[a-z-]+ )*\\K[A-Z]\\w+",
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

static char *sign_check(Function *fn, GError **error)
{
    if (history_current(fn) == history_root(fn))
        return NULL;
    g_autoptr(Trial) trial = trial_of_states(fn, history_root(fn), history_current(fn), error);
    bool differs = trial && trial->judgement.verdict == VERDICT_DIFFERS;
    return differs ? g_strdup(trial_signature(trial).text) : NULL;
}

static char *sign_change(Failure *failure, Function *fn)
{
    if (history_current(fn) == history_root(fn))
        return NULL;
    if (!failure->result)
        failure->result = function_clone(fn);
    g_autoptr(Diff) diff = diff_functions(failure->result, fn);
    return diff_is_empty(diff) ? g_strdup("the same code") : NULL;
}

/* A pass that gives up ends llc with status 1, as a mistyped flag does. So does input that llc
 * cannot read, but that error starts with the input's name. */
static bool is_crash(const GError *error)
{
    return error->domain == PROCESS_ERROR &&
           (error->code != PROCESS_REFUSED || strstr(error->message, "LLVM ERROR") ||
            (strstr(error->message, "\nerror: ") && !strstr(error->message, HANDOVER_NAME)));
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
    if (!passes_run(fn, failure->set, failure->passes, &fault) && wants(failure, kind) &&
        (failure->kind == kind ? fault->domain == PROCESS_ERROR : is_crash(fault))) {
        signature = failure_sign_crash(fault->message);
        g_clear_error(&fault);
    }
    if (!fault && !signature && wants(failure, kind = FAILURE_VERIFY))
        signature = sign_verify(failure, fn, faults);
    if (!fault && !signature && wants(failure, kind = FAILURE_CHECK))
        signature = sign_check(fn, &fault);
    if (!fault && failure->kind == FAILURE_LUA && failure->holds(fn, failure->data, &fault))
        signature = g_strdup(failure->expression);
    if (!fault && failure->kind == FAILURE_CHANGE)
        signature = sign_change(failure, fn);
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    if (signature && failure->kind == FAILURE_ANY)
        failure->kind = kind;
    return signature;
}

bool failure_pin(Failure *failure, const Reduction *original, GError **error)
{
    g_autoptr(Module) module = reduction_read(original, error);
    if (!module)
        return false;
    g_autoptr(GPtrArray) faults = find_faults(module->functions->pdata[0]);
    if (!failure->tolerated)
        failure->tolerated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < faults->len; i++)
        g_hash_table_add(failure->tolerated, g_strdup(faults->pdata[i]));
    GError *fault = NULL;
    failure->signature = provoke(failure, module->functions->pdata[0], faults, &fault);
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

const char *failure_absence(const Failure *failure)
{
    static const char *const absences[] = {
        [FAILURE_CRASH] = "llc does not crash",
        [FAILURE_VERIFY] = "verify finds no new fault",
        [FAILURE_CHECK] = "check finds no difference",
        [FAILURE_LUA] = "the predicate is false",
        [FAILURE_CHANGE] = "nothing fails, and the pass changes nothing",
        [FAILURE_ANY] = "llc does not crash, and verify and check find nothing new",
    };
    return absences[failure->kind];
}

/* A candidate that is broken in a new way would fail for that reason instead. */
static bool recurs(Function *fn, void *data, GError **error)
{
    Failure *failure = data;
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

void failure_reduce(Failure *failure, Reduction *reduction)
{
    bool seeks_undefined = !*failure->passes && failure->kind == FAILURE_VERIFY &&
                           g_str_has_prefix(failure->signature, "undefined");
    reduction_run(reduction, recurs, failure,
                  failure->kind == FAILURE_CHANGE ? REDUCE_KEEPS_CODE
                  : seeks_undefined               ? REDUCE_KEEPS_UNDEFINED
                                                  : 0);
}

void failure_clear(Failure *failure)
{
    g_clear_pointer(&failure->result, function_free);
    g_free(failure->passes);
    g_free(failure->signature);
    g_clear_pointer(&failure->tolerated, g_hash_table_unref);
}
