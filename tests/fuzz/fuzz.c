/* libFuzzer's way in to the readers. FUZZ_TARGET picks one: mir, file, ir, command or rule.
 * Whatever parses is analysed, run through the passes, written, and undone. */
#include "base/file.h"
#include "command/groups.h"
#include "llc/parts.h"
#include "llc/respell.h"
#include "script/script.h"
#include "session/command.h"
#include "text/ir_stub.h"
#include "text/read/read.h"
#include "text/write/write.h"

#include <stdint.h>
#include <stdlib.h>

static const char sample[] = "bb.0:\n"
                             "  liveins: $vgpr0, $sgpr4, $vgpr2_vgpr3\n"
                             "  %0:vgpr_32 = COPY $vgpr0\n"
                             "  %1:sreg_32 = S_MOV_B32 64\n"
                             "  %2:vgpr_32 = V_MUL_LO_U32_e64 %0, %1, implicit $exec\n"
                             "bb.1:\n"
                             "  liveins: $vgpr2_vgpr3\n"
                             "  %4:sreg_32 = PHI %1, %bb.0, %5, %bb.1\n"
                             "  %5:sreg_32 = S_SUB_I32 %4, 32, implicit-def dead $scc\n"
                             "  %3:vgpr_32 = V_ADD_U32_e64 %2, %1, 0, implicit $exec\n"
                             "  $vgpr4_vgpr5 = COPY $vgpr2_vgpr3\n"
                             "  S_CMP_GT_I32 %5, 0, implicit-def $scc\n"
                             "  S_CBRANCH_SCC1 %bb.1, implicit $scc\n"
                             "bb.2:\n"
                             "  liveins: $vgpr4\n"
                             "  S_ENDPGM 0, implicit %3, implicit $vgpr4\n";

static void check_printable(Channel channel G_GNUC_UNUSED, const char *text,
                            void *data G_GNUC_UNUSED)
{
    g_assert(g_utf8_validate(text, -1, NULL) && !strpbrk(text, "\033\r\a\b"));
}

static void run_all(Session *session, const char *const *lines)
{
    for (; *lines; lines++)
        command_execute(session, *lines);
}

static GString *written(const Session *session, unsigned options)
{
    GString *text = g_string_new(NULL);
    write_module(text, session->module, options, NULL);
    return text;
}

static bool open_text(Session *session, const char *text, size_t length)
{
    char *copy = g_malloc0(length + 1);
    g_autoptr(Source) source = source_take("input", memcpy(copy, text, length), length);
    Module *module = read_module(source, &(TargetFlags){.cpu = session->flags.cpu}, NULL);
    if (module)
        session_set_module(session, module, NULL);
    return module;
}

static bool has_backward_edge(Function *fn)
{
    g_autofree bool *seen = g_new0(bool, block_count(fn) + 1);
    FOR_BLOCKS (block, fn) {
        seen[block->id] = true;
        FOR_INSTRS (mi, block)
            FOR_OPERANDS (op, mi)
                if (op->kind == OPERAND_BLOCK && seen[op->block->id] && !instr_is_phi(mi))
                    return true;
    }
    return false;
}

static void exercise(Session *session)
{
    static const char *const looks[] = {"list --source", "verify", "pressure", "peak --by=variable",
                                        "cfg",           "live",   "why",      "resources",
                                        "spills",        "origin", NULL};
    static const char *const changes[] = {"run saddr-to-vaddr",
                                          "run fold-copies",
                                          "run split,lower-pred-copy",
                                          "run expand-copies",
                                          "diff 0 .",
                                          "blame .",
                                          NULL};
    g_autoptr(GString) before = written(session, WRITE_REPRINT);
    unsigned state = session->fn ? history_current(session->fn)->number : 0;
    run_all(session, looks);
    run_all(session, changes);
    /* A loop that never ends is cut off only after millions of steps, which here take minutes. */
    if (session->fn && !has_backward_edge(session->fn))
        command_execute(session, "check --waves=2");
    run_all(session, looks);
    g_string_free(written(session, WRITE_FOR_LLC), true);
    command_execute(session, label_printf("goto %u", state).text);
    g_autoptr(GString) after = written(session, WRITE_REPRINT);
    g_assert(g_string_equal(before, after));
}

static void fuzz_mir(Session *session, const char *text, size_t length)
{
    if (length % 2)
        command_execute(session, "set like llvm22");
    if (open_text(session, text, length))
        exercise(session);
}

/* Whatever `open` takes without llc: logs, gzip, Markdown and pasted bodies. */
static void fuzz_file(Session *session, const char *text, size_t length)
{
    g_autoptr(GString) content = g_string_new_len(text, length);
    if (file_write("input", &(Patchwork){.text = content}, FILE_CACHED, NULL) &&
        session_open(session, "input", NULL)) {
        run_all(session, (const char *const[]){"timeline", "against input", "timeline", "diff 0",
                                               "against --off", NULL});
        exercise(session);
    }
}

/* What reads the IR that goes to llc, and the MIR that comes back. */
static void fuzz_ir(Session *session, const char *text, size_t length)
{
    char *copy = g_malloc0(length + 1);
    g_autoptr(Source) source = source_take("input", memcpy(copy, text, length), length);
    g_array_unref(parts_cut(source, source->text, NULL));
    g_autoptr(Selection) selection = selection_new(source);
    g_autoptr(GHashTable) numbers = selection_agrees(selection, selection);
    Respeller *respeller = respeller_new();
    respell(respeller, &(DumpEntry){.text = source->text},
            selection->functions->len ? selection->functions->pdata[0] : NULL, numbers);
    respeller_free(respeller);
    if (!open_text(session, text, length) || !session->fn || !session->fn->ir_definition.start)
        return;
    g_autoptr(IrStub) stub = ir_stub_new();
    ir_stub_add(stub, ir_module_of(session->fn), ir_function_of(session->fn), session->fn);
    g_free(ir_stub_text(stub));
    g_string_free(written(session, WRITE_FOR_LLC), true);
}

static bool always_holds(Session *session G_GNUC_UNUSED, const char *expression G_GNUC_UNUSED,
                         Function *fn G_GNUC_UNUSED, Instr *mi G_GNUC_UNUSED, bool *result,
                         GError **error G_GNUC_UNUSED)
{
    return *result = true;
}

/* With no slash, no Lua and no llc, a command reaches nothing outside the working folder. */
static void fuzz_command(Session *session, const char *text, size_t length)
{
    g_autofree char *script = g_strndup(text, length);
    if (strpbrk(script, "/~"))
        return;
    static Scripting no_lua;
    no_lua = *session->scripting;
    no_lua.holds = always_holds;
    session->scripting = &no_lua;
    static const char *const barred[] = {"lua",   "source",  "open",    "reduce", "report",
                                         "flags", "against", "measure", NULL};
    for (const char *const *name = barred; *name; name++)
        command_remove(session, *name);
    open_text(session, sample, strlen(sample));
    g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
    run_all(session, (const char *const *)lines);
}

/* The input is lines of a pattern, then "=>", then a replacement. It reaches Lua only as data. */
static void fuzz_rule(Session *session, const char *text, size_t length)
{
    g_autoptr(GString) code = g_string_new("lua local text = \"");
    for (size_t i = 0; i < length; i++)
        g_string_append_printf(code, "\\x%02x", (unsigned char)text[i]);
    g_string_append(code,
                    "\"; local pattern, replace = text:match '(.-)=>(.*)'; local match = {};"
                    "for line in (pattern or ''):gmatch '[^\\n]+' do match[#match + 1] = line end;"
                    "mirdbg.rule 'fuzzed' { match = match, replace = replace }");
    open_text(session, sample, strlen(sample));
    if (command_execute(session, code->str))
        run_all(session, (const char *const[]){"why %2", "why %3", "run rule:fuzzed", "verify",
                                               "undo", NULL});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*run)(Session *session, const char *text, size_t length);
    } targets[] = {{"mir", fuzz_mir},
                   {"file", fuzz_file},
                   {"ir", fuzz_ir},
                   {"command", fuzz_command},
                   {"rule", fuzz_rule}};
    size_t chosen = 0;
    while (chosen < G_N_ELEMENTS(targets) &&
           g_strcmp0(targets[chosen].name, g_getenv("FUZZ_TARGET")) != 0)
        chosen++;
    if (chosen == G_N_ELEMENTS(targets))
        g_error("set FUZZ_TARGET to mir, file, ir, command or rule");

    Session *session = session_new();
    session->frontend.print = check_printable;
    session->llc = g_strdup("no-llc");
    session->flags.cpu = g_strdup(targets[chosen].run == fuzz_mir ? NULL : "gfx900");
    commands_install(session);
    script_install(session);
    targets[chosen].run(session, (const char *)data, size);
    session_free(session);
    return 0;
}
