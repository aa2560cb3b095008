#include "ui/complete.h"

#include "script/script.h"
#include "view/columns.h"

typedef struct Completion {
    Session *session;
    const char *word;
    const char *previous; /* the word before it */
    GPtrArray *found;
} Completion;

/* A name from a file is left out if it could not be shown as it is. */
static void offer(const Completion *completion, const char *candidate)
{
    if (!g_str_has_prefix(candidate, completion->word))
        return;
    char *printable = diag_printable(span_of(candidate));
    if (g_str_equal(printable, candidate))
        g_ptr_array_add(completion->found, printable);
    else
        g_free(printable);
}

static void offer_all(const Completion *completion, const char *const *candidates)
{
    for (; candidates && *candidates; candidates++)
        offer(completion, *candidates);
}

static void offer_commands(const Completion *completion)
{
    const GPtrArray *commands = completion->session->commands;
    for (unsigned i = 0; i < commands->len; i++)
        offer(completion, ((const Command *)commands->pdata[i])->name);
}

static void offer_functions(const Completion *completion)
{
    const Module *module = completion->session->module;
    for (unsigned i = 0; module && i < module->functions->len; i++)
        offer(completion, ((const Function *)module->functions->pdata[i])->name);
}

/* The passes that made the function's states. */
static void offer_states(const Completion *completion)
{
    const Function *fn = completion->session->fn;
    for (unsigned i = 1; fn && i < history_count(fn); i++)
        if (!g_str_equal(history_revision(fn, i)->pass, history_revision(fn, i - 1)->pass))
            offer(completion, history_revision(fn, i)->pass);
}

static void offer_passes(const Completion *completion)
{
    const PassSet *set = &completion->session->passes;
    for (unsigned i = 0; i < set->passes->len; i++)
        offer(completion, ((const Pass *)set->passes->pdata[i])->name);
    for (unsigned i = 0; i < set->families->len; i++)
        offer(completion, g_array_index(set->families, PassFamily, i).prefix);
    if (strchr(completion->word, ':'))
        offer_states(completion);
}

static void offer_switches(const Completion *completion)
{
    for (const Switch *row = switch_table; row->name; row++)
        offer(completion, row->name);
}

static bool offer_switch_values(const Completion *completion)
{
    for (const Switch *row = switch_table; row->name; row++) {
        if (g_str_equal(row->name, completion->previous)) {
            offer(completion, row->values[0]);
            offer(completion, row->values[1]);
            return true;
        }
    }
    return false;
}

static void offer_blocks(const Completion *completion)
{
    const Function *fn = completion->session->fn;
    for (const Block *block = fn ? fn->first : NULL; block; block = block->next)
        offer(completion, label_printf("bb.%u", block->head->number).text);
}

/* The registers that the function names. */
static void offer_registers(const Completion *completion)
{
    const Function *fn = completion->session->fn;
    if (!fn)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_ALL_INSTRS (mi, fn)
        FOR_OPERANDS (op, mi)
            if (operand_is_reg(op) && op->reg && g_hash_table_add(seen, GUINT_TO_POINTER(op->reg)))
                offer(completion, reg_label(fn, op->reg).text);
}

static void offer_places(const Completion *completion)
{
    offer_blocks(completion);
    offer_registers(completion);
}

static void offer_mir(const Completion *completion)
{
    offer_registers(completion);
    for (unsigned opcode = 1; *completion->word && opcode < opcode_known_end(); opcode++)
        offer(completion, opcode_name(opcode));
}

static void offer_banks(const Completion *completion)
{
    offer_all(completion, column_bank_names);
}

static void offer_styles(const Completion *completion)
{
    offer_all(completion, column_style_names);
}

/* A kind is a word of a usage, such as "PASS", "PASS[,PASS]", "REGS" or "before|after". */
static bool offer_kind(const Completion *completion, const char *kind)
{
    static const struct {
        const char *kind;
        void (*offer)(const Completion *completion);
    } kinds[] = {
        {"COMMAND", offer_commands}, {"FUNCTION", offer_functions}, {"PASS", offer_passes},
        {"SWITCH", offer_switches},  {"BLOCK", offer_blocks},       {"REG", offer_registers},
        {"PLACE", offer_places},     {"TEXT", offer_mir},           {"BANK", offer_banks},
        {"STYLE", offer_styles},     {"STATE", offer_states},
    };
    g_auto(GStrv) choices = g_strsplit_set(kind, "[]|", -1);
    for (char **choice = choices; *choice; choice++) {
        if (g_ascii_islower(**choice))
            offer(completion, *choice);
        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
            if (g_str_has_prefix(*choice, kinds[i].kind))
                kinds[i].offer(completion);
    }
    return strstr(kind, "FILE");
}

static bool is_option(const char *word)
{
    return g_str_has_prefix(word + (*word == '['), "--");
}

static bool offer_options(const Completion *completion, char **usage, bool wants_value)
{
    for (; *usage; usage++) {
        if (!is_option(*usage))
            continue;
        const char *option = *usage + (**usage == '[');
        size_t length = strcspn(option, "=]");
        g_autofree char *name = g_strndup(option, length);
        if (wants_value && option[length] == '=' && g_str_equal(name, completion->previous))
            return offer_kind(completion, option + length + 1);
        if (!wants_value)
            offer(completion, label_printf("%s%s", name, option[length] == '=' ? "=" : "").text);
    }
    return false;
}

/* The word of the usage that stands for an argument. The last may stand for many. */
static const char *kind_of_argument(char **usage, unsigned index)
{
    const char *last = "";
    for (; *usage; usage++) {
        if (is_option(*usage))
            continue;
        if (index-- == 0)
            return *usage;
        last = *usage;
    }
    return strstr(last, "...") || strstr(last, "TEXT") ? last : "";
}

static bool complete_argument(Completion *completion, const Command *command, const char *typed)
{
    g_auto(GStrv) usage = g_strsplit(command->usage, " ", -1);
    g_auto(GStrv) words = g_strsplit_set(typed, " \t", -1);
    unsigned index = 0;
    /* The last piece is what stands before a comma or an equals sign in this same word. */
    char **word = words;
    for (; word[0] && word[1]; word++) {
        index += **word && !is_option(*word);
        completion->previous = **word ? *word : completion->previous;
    }
    char *equals = *word ? strchr(*word, '=') : NULL;
    if (equals) {
        *equals = '\0';
        completion->previous = *word;
    }
    if (equals ? is_option(*word) : *completion->word == '-')
        return offer_options(completion, usage, equals);
    if (offer_switch_values(completion))
        return false;
    return offer_kind(completion, kind_of_argument(usage, index));
}

bool complete_line(Session *session, const char *before, const char *word, GPtrArray *found)
{
    Completion completion = {session, word, "", found};
    const Command *command = NULL;
    do {
        before += strspn(before, " \t");
        if (!*before) {
            offer_commands(&completion);
            return false;
        }
        command = command_of_line(session, before, &before, NULL);
    } while (command && command->flags & MAPS);
    if (!command)
        return false;

    g_auto(GStrv) scripted = script_complete(session, command, word);
    offer_all(&completion, (const char *const *)scripted);
    return !scripted && complete_argument(&completion, command, before);
}
