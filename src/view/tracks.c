/* The live set is fetched only where control can enter, and no more of it than could be shown.
 * Between those rows only the operands can change, and each track is filled in by runs. So a
 * screenful costs the same however many registers are live. Physical registers are followed dword
 * by dword, and joined afterwards. */
#include "view/tracks.h"

#include "analysis/exec/whole_wave.h"
#include "analysis/live/liveness.h"
#include "target/dwords.h"

enum {
    WHOLE = -1,
    SPARE_TRACKS = 100, /* beyond those that could be in sight */
};

static LiveTrack *add_tracks(Survey *survey, Reg reg, unsigned dwords)
{
    Arena *arena = &survey->columns->arena;
    LiveTrack *tracks = ARENA_NEW(arena, LiveTrack, MAX(dwords, 1));
    for (unsigned i = 0; i < MAX(dwords, 1); i++) {
        tracks[i] = (LiveTrack){reg, dwords ? (int)i : WHOLE, .state = MARK_NONE};
        tracks[i].marks = memset(arena_alloc(arena, survey->count), MARK_NONE, survey->count);
        g_ptr_array_add(survey->tracks, &tracks[i]);
    }
    g_hash_table_insert(survey->by_reg, GUINT_TO_POINTER(reg), tracks);
    survey->has_virtual |= reg_is_virtual(reg);
    return tracks;
}

static unsigned dwords_of(const Function *fn, Reg reg)
{
    return (reg_parts(fn, reg) + 1) / 2;
}

static void add_pins(Survey *survey)
{
    Columns *columns = survey->columns;
    for (unsigned i = 0; i < columns->pins->len; i++) {
        Pin pin = g_array_index(columns->pins, Pin, i);
        if (reg_is_virtual(pin.reg)) {
            add_tracks(survey, pin.reg, pin.opened ? dwords_of(columns->fn, pin.reg) : 0);
            continue;
        }
        for (unsigned n = 0; n < phys_dwords(pin.reg); n++) {
            Reg dword = REG_OF_DWORDS(phys_first_dword(pin.reg) + n, 1);
            if (!g_hash_table_contains(survey->by_reg, GUINT_TO_POINTER(dword)))
                add_tracks(survey, dword, 0);
        }
    }
    survey->pinned = survey->tracks->len;
}

static void set_state(LiveTrack *track, unsigned row, char state)
{
    if (row > track->since)
        memset(track->marks + track->since, track->state, row - track->since);
    track->since = MAX(row, track->since);
    track->state = state;
}

static char live_mark(Function *fn, Reg reg, PartMask live, PartMask all)
{
    if (!(live & all))
        return MARK_NONE;
    if ((live & all) != all)
        return MARK_PARTLY_LIVE;
    bool is_vector = reg_banks(fn, reg) & BANK_VECTOR;
    return is_vector && whole_wave_reason(fn, reg) ? MARK_WHOLE_WAVE : MARK_LIVE;
}

static void note_access(LiveTrack *track, unsigned row, Mark access)
{
    bool again = track->since > row && track->marks[row] != (char)access;
    track->marks[row] = again ? MARK_BOTH : access;
    track->since = row + 1;
    track->touched = true;
}

static bool is_of_chosen_bank(const Columns *columns, Reg reg)
{
    Bank banks = reg_banks(columns->fn, reg);
    return !banks || banks & columns->banks;
}

/* NULL if it gets none. */
static LiveTrack *track_of(Survey *survey, Reg reg, bool is_accessed)
{
    LiveTrack *track = g_hash_table_lookup(survey->by_reg, GUINT_TO_POINTER(reg));
    if (track || !is_of_chosen_bank(survey->columns, reg))
        return track;
    bool has_room =
        is_accessed || !reg_is_virtual(reg) || survey->tracks->len < survey->most_tracks;
    return has_room ? add_tracks(survey, reg, 0) : NULL;
}

/* A PHI reads its inputs in the blocks that they come from, and not on its row. */
static bool is_access(const Instr *mi, const Operand *op)
{
    return operand_is_reg(op) && op->reg &&
           (operand_is_def(op) || (operand_reads(op) && !instr_is_phi(mi)));
}

static void add_accessed(Survey *survey, const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (is_access(mi, op) && reg_is_virtual(op->reg))
            track_of(survey, op->reg, true);
}

/* Notes what is live of a virtual register or a physical dword below this row, and which of its
 * parts the row reads or writes. */
static void note(Survey *survey, Reg reg, PartMask live, PartMask accessed, Mark access)
{
    Function *fn = survey->columns->fn;
    LiveTrack *track = track_of(survey, reg, accessed);
    if (!track)
        return;
    PartMask whole = low_bits(reg_parts(fn, reg));
    for (unsigned left = track->dword == WHOLE ? 1 : dwords_of(fn, reg); left--; track++) {
        PartMask all = track->dword == WHOLE ? whole : whole & (PartMask)3 << 2 * track->dword;
        set_state(track, survey->row, live_mark(fn, reg, live, all));
        track->seen = survey->row;
        if (accessed & all)
            note_access(track, survey->row, access);
    }
}

/* The pressure says how much is live without a look at each register. */
static unsigned count_untracked(const Survey *survey, Point point, unsigned tracked)
{
    Pressure live = pressure_at(survey->columns->fn, point, COUNT_VIRTUAL);
    Bank banks = survey->columns->banks;
    unsigned all = (banks & BANK_SGPR ? live.sgprs : 0) + (banks & BANK_VGPR ? live.vgprs : 0) +
                   (banks & BANK_AGPR ? live.agprs : 0);
    return all - MIN(all, tracked);
}

static void note_live_set(Survey *survey, Point point)
{
    Function *fn = survey->columns->fn;
    live_at_most(fn, point, survey->most_tracks, survey->live);
    for (unsigned i = 0; i < survey->live->len; i++) {
        LiveReg live = g_array_index(survey->live, LiveReg, i);
        note(survey, live.reg, live.parts, 0, MARK_NONE);
    }
    bool is_crowded =
        survey->live->len >= survey->most_tracks || survey->tracks->len >= survey->most_tracks;
    unsigned tracked = 0;
    for (unsigned i = 0; i < survey->tracks->len; i++) {
        LiveTrack *track = survey->tracks->pdata[i];
        PartMask live = 0;
        if (is_crowded && reg_is_virtual(track->reg) && track->dword <= 0) {
            note(survey, track->reg, live = live_parts(fn, track->reg, point), 0, MARK_NONE);
            tracked += pressure_of_parts(live);
        }
        if (track->seen != survey->row)
            set_state(track, survey->row, MARK_NONE);
    }
    if (is_crowded)
        survey->crowd_count = MAX(survey->crowd_count, count_untracked(survey, point, tracked));
}

static void note_operand(Survey *survey, Instr *mi, const Operand *op)
{
    Function *fn = survey->columns->fn;
    Mark access = operand_is_def(op) ? MARK_WRITTEN : MARK_READ;
    if (reg_is_virtual(op->reg)) {
        PartMask live = live_parts(fn, op->reg, point_after(mi));
        note(survey, op->reg, live, operand_parts(fn, op), access);
        return;
    }
    for (unsigned n = 0; n < phys_dwords(op->reg); n++) {
        Reg dword = REG_OF_DWORDS(phys_first_dword(op->reg) + n, 1);
        if (pressure_counts(dword) || dword == REG_SCC || dword == REG_M0)
            note(survey, dword, live_parts(fn, dword, point_after(mi)), UINT64_MAX, access);
    }
}

static void note_row(Survey *survey, const Listing *listing, Row row)
{
    Instr *mi = row.kind == ROW_INSTR ? row.instr : NULL;
    if (survey->row == 0 || row.kind == ROW_LABEL || (mi && instr_is(mi, IS_CALL)))
        note_live_set(survey, listing_point(listing, row));
    if (!mi)
        return;
    FOR_OPERANDS (op, mi)
        if (is_access(mi, op))
            note_operand(survey, mi, op);
}

static void find_ends(LiveTrack *track, unsigned count)
{
    track->first = 0;
    track->last = count - 1;
    while (track->first < track->last && track->marks[track->first] == MARK_NONE)
        track->first++;
    while (track->last > track->first && track->marks[track->last] == MARK_NONE)
        track->last--;
}

static int compare_registers(const void *a, const void *b)
{
    const LiveTrack *x = *(LiveTrack *const *)a, *y = *(LiveTrack *const *)b;
    return (x->reg > y->reg) - (x->reg < y->reg);
}

/* Joining physical registers. */

static char join_marks(char a, char b)
{
    bool writes = a == MARK_WRITTEN || a == MARK_BOTH || b == MARK_WRITTEN || b == MARK_BOTH;
    bool reads = a == MARK_READ || a == MARK_BOTH || b == MARK_READ || b == MARK_BOTH;
    if (writes || reads)
        return !reads ? MARK_WRITTEN : writes ? MARK_BOTH : MARK_READ;
    if (a == MARK_WHOLE_WAVE || b == MARK_WHOLE_WAVE)
        return MARK_WHOLE_WAVE;
    return a == b ? a : MARK_PARTLY_LIVE;
}

/* Whether a physical track goes on with the one before it. */
typedef bool JoinTest(const Survey *survey, const LiveTrack *first, const LiveTrack *next,
                      const void *data);

static void join_tracks(Survey *survey, JoinTest *belongs, const void *data)
{
    LiveTrack **tracks = (LiveTrack **)survey->tracks->pdata;
    unsigned kept = 0;
    for (unsigned i = 0; i < survey->tracks->len; i++) {
        LiveTrack *first = kept > survey->pinned ? tracks[kept - 1] : NULL, *next = tracks[i];
        if (!first || reg_is_virtual(next->reg) || phys_bank(first->reg) != phys_bank(next->reg) ||
            phys_first_dword(first->reg) + phys_dwords(first->reg) != phys_first_dword(next->reg) ||
            !belongs(survey, first, next, data)) {
            tracks[kept++] = next;
            continue;
        }
        for (unsigned row = 0; row < survey->count; row++)
            first->marks[row] = join_marks(first->marks[row], next->marks[row]);
        first->reg = REG_OF_DWORDS(phys_first_dword(first->reg),
                                   phys_dwords(first->reg) + phys_dwords(next->reg));
        first->touched |= next->touched;
        find_ends(first, survey->count);
    }
    g_ptr_array_set_size(survey->tracks, kept);
}

static bool is_same_tuple(const Survey *survey G_GNUC_UNUSED, const LiveTrack *first,
                          const LiveTrack *next, const void *data)
{
    const Reg *widest = data;
    Reg tuple = widest[phys_first_dword(next->reg)];
    return tuple && tuple == widest[phys_first_dword(first->reg)];
}

/* Each dword goes with the widest tuple that names it. */
static void join_tuples(Survey *survey, const Row *rows)
{
    Reg widest[DWORD_COUNT] = {0};
    for (const Row *row = rows; row < rows + survey->count; row++) {
        if (row->kind != ROW_INSTR)
            continue;
        FOR_OPERANDS (op, row->instr) {
            if (!is_access(row->instr, op) || reg_is_virtual(op->reg) || phys_dwords(op->reg) < 2)
                continue;
            FOR_DWORDS (dword, op->reg)
                if (phys_dwords(op->reg) > phys_dwords(widest[dword]))
                    widest[dword] = op->reg;
        }
    }
    join_tracks(survey, is_same_tuple, widest);
}

static bool passes_alike(const Survey *survey, const LiveTrack *first, const LiveTrack *next,
                         const void *data G_GNUC_UNUSED)
{
    bool is_numbered =
        phys_bank(next->reg) & BANK_VECTOR || phys_first_dword(next->reg) < DWORD_TTMP0;
    return is_numbered && !first->touched && !next->touched &&
           memcmp(first->marks, next->marks, survey->count) == 0;
}

void tracks_join_passing(Survey *survey)
{
    join_tracks(survey, passes_alike, NULL);
}

Survey tracks_survey(Columns *columns, const Listing *listing, const Row *rows, unsigned count,
                     unsigned reach)
{
    g_autoptr(GHashTable) by_reg = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) live = g_array_new(false, false, sizeof(LiveReg));
    Survey survey = {columns, count, g_ptr_array_new(), .by_reg = by_reg, .live = live};
    add_pins(&survey);
    for (unsigned row = 0; row < count; row++)
        if (rows[row].kind == ROW_INSTR)
            add_accessed(&survey, rows[row].instr);
    survey.most_tracks = survey.tracks->len + reach + SPARE_TRACKS;
    for (; survey.row < count; survey.row++)
        note_row(&survey, listing, rows[survey.row]);
    for (unsigned i = 0; i < survey.tracks->len; i++) {
        set_state(survey.tracks->pdata[i], count, MARK_NONE);
        find_ends(survey.tracks->pdata[i], count);
    }
    if (survey.tracks->len > survey.pinned)
        qsort(survey.tracks->pdata + survey.pinned, survey.tracks->len - survey.pinned,
              sizeof(LiveTrack *), compare_registers);
    join_tuples(&survey, rows);
    survey.by_reg = NULL;
    survey.live = NULL;
    return survey;
}

void tracks_clear(Survey *survey)
{
    g_ptr_array_unref(survey->tracks);
}
