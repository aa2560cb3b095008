#include "target/class.h"

#include "base/extras.h"
#include "base/memo.h"

#include <stdlib.h>

static const struct ClassRow {
    const char *name;
    uint16_t bits;
    uint8_t banks;
    bool aligned, allocatable;
    uint16_t first_run, run_count;
} classes[] = {
    {"_", 0, 0, false, false, 0, 0},
#define CLASS(name, ...) {#name, __VA_ARGS__},
#include "target/facts/classes.def"
#undef CLASS
};

/* Where the members of a class start, in parts. */
static const struct Run {
    uint16_t first, last, stride;
} runs[] = {
#include "target/facts/members.def"
};

/* In each row the larger classes come first. */
static const uint64_t subclasses[][BITSET_WORDS(CLASS_KNOWN_COUNT)] = {
    {0},
#include "target/facts/subclasses.def"
};

static Extras unknown;

#define FOR_RUNS(run, rc)                                                                          \
    for (const struct Run *run = runs + classes[rc].first_run;                                     \
         (run) < runs + classes[rc].first_run + classes[rc].run_count; (run)++)

static RegClass find_known(Span name)
{
    for (unsigned rc = 1; rc < CLASS_KNOWN_COUNT; rc++)
        if (span_is(name, classes[rc].name))
            return rc;
    return NO_CLASS;
}

RegClass class_intern(Span name)
{
    static Memo memo;
    MemoSlot *slot = memo_slot(&memo, name);
    if (memo_holds(slot, name))
        return slot->number;
    RegClass rc = find_known(name);
    if (rc)
        return memo_keep(slot, classes[rc].name, rc);
    int extra = extras_intern(&unknown, name, CLASS_LIMIT - CLASS_KNOWN_COUNT);
    return extra < 0 ? NO_CLASS
                     : memo_keep(slot, extras_name(&unknown, extra), CLASS_KNOWN_COUNT + extra);
}

const char *class_name(RegClass rc)
{
    return rc < CLASS_KNOWN_COUNT ? classes[rc].name
                                  : extras_name(&unknown, rc - CLASS_KNOWN_COUNT);
}

bool class_is_generic(RegClass rc)
{
    if (class_is_known(rc))
        return false;
    Span name = span_of(class_name(rc));
    return span_is(name, "_") || span_is(name, "sgpr") || span_is(name, "vgpr") ||
           span_is(name, "agpr") || span_is(name, "vcc");
}

unsigned class_bits(RegClass rc)
{
    enum { USUAL_BITS = 32, MOST_BITS = 1024 };
    if (class_is_known(rc))
        return classes[rc].bits;
    const char *digits = strpbrk(class_name(rc), "0123456789");
    unsigned long bits = digits ? strtoul(digits, NULL, 10) : USUAL_BITS;
    return CLAMP(bits, 1, MOST_BITS);
}

Bank class_banks(RegClass rc)
{
    if (class_is_known(rc))
        return classes[rc].banks;
    const char *name = class_name(rc);
    if (g_str_has_prefix(name, "av_"))
        return BANK_VECTOR;
    if (g_str_equal(name, "_"))
        return 0;
    return *name == 'a' ? BANK_AGPR : *name == 'v' && name[1] != 'c' ? BANK_VGPR : BANK_SGPR;
}

bool class_is_allocatable(RegClass rc)
{
    return class_is_known(rc) && classes[rc].allocatable;
}

bool class_is_aligned(RegClass rc)
{
    return class_is_known(rc) && classes[rc].aligned;
}

/* The one-bit classes take a whole register. */
static unsigned member_parts(RegClass rc)
{
    return classes[rc].bits == 1 ? 2 : classes[rc].bits / 16;
}

static const struct Run *run_holding(RegClass rc, Reg physical)
{
    if (!class_is_known(rc) || !reg_is_physical(physical) ||
        phys_parts(physical) != member_parts(rc))
        return NULL;
    unsigned start = phys_first_part(physical);
    FOR_RUNS (run, rc)
        if (start >= run->first && start <= run->last && (start - run->first) % run->stride == 0)
            return run;
    return NULL;
}

bool class_contains(RegClass rc, Reg physical)
{
    return run_holding(rc, physical);
}

Reg class_member(RegClass rc, unsigned n)
{
    if (!class_is_known(rc))
        return NO_REG;
    FOR_RUNS (run, rc) {
        unsigned length = (run->last - run->first) / run->stride + 1;
        if (n < length)
            return REG_OF_PARTS(run->first + n * run->stride, member_parts(rc));
        n -= length;
    }
    return NO_REG;
}

bool class_within(RegClass inner, RegClass outer)
{
    if (!class_is_known(inner) || !class_is_known(outer))
        return inner == outer && inner != NO_CLASS;
    return bitset_has(subclasses[outer], inner);
}

/* Where two runs keep step, one member answers for all up to the end of the shorter. */
static bool every_part_is_in(RegClass rc, SubReg subreg, RegClass wanted)
{
    FOR_RUNS (run, rc)
        for (unsigned start = run->first; start <= run->last; start += run->stride) {
            Reg part = phys_subreg(REG_OF_PARTS(start, member_parts(rc)), subreg);
            const struct Run *holder = run_holding(wanted ? wanted : class_of_physical(part), part);
            if (!holder)
                return false;
            if (run->stride % holder->stride == 0)
                start += (holder->last - phys_first_part(part)) / run->stride * run->stride;
        }
    return true;
}

static RegClass search_narrow(RegClass rc, SubReg subreg, RegClass wanted)
{
    bool inside = subreg_first(subreg) + subreg_parts(subreg) <= member_parts(rc) &&
                  subreg_parts(subreg) < member_parts(rc);
    if (subreg && !(inside && subreg_exists(subreg)))
        return NO_CLASS;
    for (unsigned inner = 1; inner < CLASS_KNOWN_COUNT; inner++)
        if (class_within(inner, rc) &&
            (subreg ? classes[inner].run_count && every_part_is_in(inner, subreg, wanted)
                    : class_within(inner, wanted)))
            return inner;
    return NO_CLASS;
}

static RegClass search_part(RegClass rc, SubReg subreg, RegClass unused G_GNUC_UNUSED)
{
    RegClass whole = class_narrow(rc, subreg, NO_CLASS), smallest = NO_CLASS;
    for (unsigned part = 1; whole && part < CLASS_KNOWN_COUNT; part++)
        if (member_parts(part) == subreg_parts(subreg) &&
            (!smallest || class_within(part, smallest)) && every_part_is_in(whole, subreg, part))
            smallest = part;
    return smallest;
}

/* The searches walk every member of many classes, and passes ask the same few questions often. */
typedef RegClass Search(RegClass rc, SubReg subreg, RegClass wanted);

static RegClass remembered(Search *search, RegClass rc, SubReg subreg, RegClass wanted)
{
    enum { SLOTS = 1021 };
    static struct {
        uint64_t question;
        RegClass answer;
    } slots[SLOTS];
    uint64_t question = (uint64_t)(search == search_part) << 48 | (uint64_t)rc << 32 |
                        (uint64_t)subreg << 16 | wanted;
    size_t slot = question % SLOTS;
    if (slots[slot].question != question) {
        slots[slot].answer = search(rc, subreg, wanted);
        slots[slot].question = question;
    }
    return slots[slot].answer;
}

RegClass class_narrow(RegClass rc, SubReg subreg, RegClass wanted)
{
    if (!subreg && (!wanted || class_within(rc, wanted)))
        return rc;
    if (!class_is_known(rc) || (wanted && !class_is_known(wanted)))
        return NO_CLASS;
    return remembered(search_narrow, rc, subreg, wanted);
}

RegClass class_of_part(RegClass rc, SubReg subreg)
{
    if (!subreg)
        return rc;
    return class_is_known(rc) ? remembered(search_part, rc, subreg, NO_CLASS) : NO_CLASS;
}

static Label usual_name(Bank banks, unsigned bits, bool aligned)
{
    if (banks == BANK_SGPR)
        return bits == 16 ? label_printf("sreg_lo16")
                          : label_printf("%s_%u", bits <= 64 ? "sreg" : "sgpr", bits);
    if (bits == 16)
        return label_printf(banks == BANK_AGPR ? "agpr_lo16" : "vgpr_16");
    const char *letter = banks == BANK_VGPR ? "v" : "a";
    const char *rest = banks == BANK_VECTOR ? "v" : bits == 32 ? "gpr" : "reg";
    return label_printf("%s%s_%u%s", letter, rest, bits, aligned && bits > 32 ? "_align2" : "");
}

static RegClass usual_class(Bank banks, unsigned bits, bool aligned)
{
    enum { MOST_PARTS = 64 };
    static RegClass found[BANK_VECTOR + 1][2][MOST_PARTS + 1];
    bool is_one_kind = banks == BANK_SGPR || (banks && !(banks & ~BANK_VECTOR));
    if (!is_one_kind || bits % 16 || bits / 16 > MOST_PARTS)
        return NO_CLASS;
    RegClass *rc = &found[banks][aligned][bits / 16];
    if (!*rc)
        *rc = find_known(span_of(usual_name(banks, bits, aligned).text));
    return *rc;
}

RegClass class_for(const Gpu *gpu, Bank banks, unsigned bits)
{
    return usual_class(banks, bits, gpu_has(gpu, FEATURE_VGPR_ALIGN2));
}

RegClass class_of_physical(Reg physical)
{
    if (physical == REG_SCC)
        return CLASS_scc_class;
    RegClass usual = usual_class(phys_bank(physical), 16 * phys_parts(physical), false);
    if (class_contains(usual, physical))
        return usual;
    for (unsigned rc = 1; rc < CLASS_KNOWN_COUNT; rc++)
        if (classes[rc].banks == phys_bank(physical) && class_contains(rc, physical))
            return rc;
    return NO_CLASS;
}
