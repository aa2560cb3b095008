#include "view/columns.h"

#include "analysis/exec/whole_wave.h"
#include "analysis/live/liveness.h"

enum {
    WHOLE = -1,
    LONGEST_NAME = 7,
    USUAL_WIDE_WIDTH = 4,
    SPARE_TRACKS = 300, /* beyond those that could be in sight */
    ALL_BANKS = BANK_SGPR | BANK_VECTOR,
};

const char *const column_style_names[] = {"auto", "wide", "narrow", "off", NULL};
const char *const column_bank_names[] = {"all", "vgpr", "sgpr", "agpr", NULL};
const Bank column_banks[] = {(Bank)ALL_BANKS, BANK_VGPR, BANK_SGPR, BANK_AGPR};

void columns_init(Columns *columns, Function *fn)
{
    *columns = (Columns){
        .banks = (Bank)ALL_BANKS,
        .pins = g_array_new(false, false, sizeof(Pin)),
        .shown = g_array_new(false, false, sizeof(Column)),
        .fn = fn,
        .places = g_hash_table_new(NULL, NULL),
    };
}

void columns_clear(Columns *columns)
{
    g_clear_pointer(&columns->pins, g_array_unref);
    g_clear_pointer(&columns->shown, g_array_unref);
    g_clear_pointer(&columns->places, g_hash_table_unref);
    arena_free(&columns->arena);
}

void columns_forget(Columns *columns)
{
    g_hash_table_remove_all(columns->places);
}

void columns_toggle_pin(Columns *columns, Pin pin)
{
    for (unsigned i = 0; i < columns->pins->len; i++) {
        Pin *old = &g_array_index(columns->pins, Pin, i);
        if (old->reg != pin.reg)
            continue;
        if (pin.opened && !old->opened)
            old->opened = true;
        else
            g_array_remove_index(columns->pins, i);
        return;
    }
    g_array_append_val(columns->pins, pin);
}

const char *columns_glyph(Mark mark)
{
    switch (mark) {
    case MARK_LIVE: return "│";
    case MARK_PARTLY_LIVE: return "┆";
    case MARK_WHOLE_WAVE: return "║";
    default: return NULL;
    }
}

static Label physical_name(Reg reg)
{
    Label name = phys_label(reg);
    if (g_str_has_prefix(name.text + 2, "gpr"))
        return label_printf("%c%s", name.text[1], name.text + strlen("$vgpr"));
    if (reg == REG_VCC_LO || reg == REG_VCC_HI)
        return label_printf(reg == REG_VCC_LO ? "vcc" : "vcch");
    return label_printf("%s", name.text + 1);
}

Label columns_name(const Columns *columns, const Track *track)
{
    if (track->dword > 0)
        return label_printf(".%d", track->dword);
    Label name = reg_is_virtual(track->reg)
                     ? label_printf("%s", reg_label(columns->fn, track->reg).text + columns->narrow)
                     : physical_name(track->reg);
    if (strlen(name.text) > LONGEST_NAME)
        memcpy(name.text + LONGEST_NAME - 1, "~", 2);
    return name;
}

const Track *column_track(const Column *column, unsigned row)
{
    const Track *nearest = NULL;
    unsigned least = UINT_MAX;
    for (const Track *track = column->tracks; track; track = track->next_in_column) {
        unsigned distance = row < track->first ? track->first - row : row - MIN(row, track->last);
        if (distance < least) {
            least = distance;
            nearest = track;
        }
    }
    return nearest;
}

Label columns_tag(const Columns *columns, const Column *column, unsigned row)
{
    const Track *track = column_track(column, row);
    if (columns->narrow || !track || !column->tracks->next_in_column || row != track->first ||
        track->marks[row] != MARK_WRITTEN)
        return (Label){""};
    return label_printf("%s", columns_name(columns, track).text + reg_is_virtual(track->reg));
}

/* Reading the rows. The whole live set is fetched only where control can enter; between those
 * rows only the operands can change, and each track is filled in by runs. */

typedef struct Survey {
    Columns *columns;
    unsigned count, row;
    GPtrArray *tracks; /* the pinned ones first */
    unsigned pinned;
    GHashTable *by_reg; /* to its first track; those of an opened tuple are an array */
    GArray *live;
    bool has_virtual;
    /* Past so many tracks, virtual registers that only pass by are merely counted. */
    unsigned most_tracks, crowd_count;
    uint64_t *crowd; /* by index; NULL while it is empty */
} Survey;

static Track *add_tracks(Survey *survey, Reg reg, unsigned dwords)
{
    Arena *arena = &survey->columns->arena;
    Track *tracks = ARENA_NEW(arena, Track, MAX(dwords, 1));
    for (unsigned i = 0; i < MAX(dwords, 1); i++) {
        tracks[i] = (Track){reg, dwords ? (int)i : WHOLE, .state = MARK_NONE};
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

static void set_state(Track *track, unsigned row, char state)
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

static void note_access(Track *track, unsigned row, Mark access)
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
static Track *track_of(Survey *survey, Reg reg, bool is_accessed)
{
    Track *track = g_hash_table_lookup(survey->by_reg, GUINT_TO_POINTER(reg));
    if (track || !is_of_chosen_bank(survey->columns, reg))
        return track;
    if (is_accessed || !reg_is_virtual(reg) || survey->tracks->len < survey->most_tracks)
        return add_tracks(survey, reg, 0);
    if (!survey->crowd)
        survey->crowd = g_new0(uint64_t, BITSET_WORDS(vreg_count(survey->columns->fn)));
    survey->crowd_count += !bitset_has(survey->crowd, reg_index(reg));
    bitset_add(survey->crowd, reg_index(reg));
    return NULL;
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
    Track *track = track_of(survey, reg, accessed);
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

static void note_live_set(Survey *survey, Point point)
{
    live_at(survey->columns->fn, point, survey->live);
    for (unsigned i = 0; i < survey->live->len; i++) {
        LiveReg live = g_array_index(survey->live, LiveReg, i);
        note(survey, live.reg, live.parts, 0, MARK_NONE);
    }
    for (unsigned i = 0; i < survey->tracks->len; i++) {
        Track *track = survey->tracks->pdata[i];
        if (track->seen != survey->row)
            set_state(track, survey->row, MARK_NONE);
    }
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

static void finish_track(Track *track, unsigned count)
{
    set_state(track, count, MARK_NONE);
    track->last = count - 1;
    while (track->first < track->last && track->marks[track->first] == MARK_NONE)
        track->first++;
    while (track->last > track->first && track->marks[track->last] == MARK_NONE)
        track->last--;
}

/* `reach` is how many columns could come into sight. */
static void read_rows(Survey *survey, const Listing *listing, const Row *rows, unsigned reach)
{
    add_pins(survey);
    for (unsigned row = 0; row < survey->count; row++)
        if (rows[row].kind == ROW_INSTR)
            add_accessed(survey, rows[row].instr);
    survey->most_tracks = survey->tracks->len + reach + SPARE_TRACKS;
    for (; survey->row < survey->count; survey->row++)
        note_row(survey, listing, rows[survey->row]);
    for (unsigned i = 0; i < survey->tracks->len; i++)
        finish_track(survey->tracks->pdata[i], survey->count);
    g_clear_pointer(&survey->crowd, g_free);
}

/* Packing tracks into columns. */

typedef struct Packing {
    Columns *columns;
    GArray *list; /* of Column */
    unsigned rows;
    bool reuses;         /* whether tracks that do not overlap may share a column */
    unsigned first_open; /* the columns before this one are full */
} Packing;

static Column *column_at(GArray *list, unsigned index)
{
    if (index >= list->len)
        g_array_set_size(list, index + 1);
    return &g_array_index(list, Column, index);
}

static uint64_t span_word(unsigned first, unsigned last, unsigned word)
{
    unsigned base = 64 * word;
    return low_bits(last + 1 - MIN(last + 1, base)) & ~low_bits(first - MIN(first, base));
}

static bool try_column(Packing *packing, Track *track, unsigned index)
{
    Column *column = column_at(packing->list, index);
    unsigned first = packing->reuses ? track->first : 0;
    unsigned last = packing->reuses ? track->last : packing->rows - 1;
    for (unsigned word = 0; word < BITSET_WORDS(packing->rows); word++)
        if (column->busy[word] & span_word(first, last, word))
            return false;
    bool is_full = true;
    for (unsigned word = 0; word < BITSET_WORDS(packing->rows); word++) {
        column->busy[word] |= span_word(first, last, word);
        is_full &= column->busy[word] == span_word(0, packing->rows - 1, word);
    }
    packing->first_open += is_full && index == packing->first_open;
    track->next_in_column = column->tracks;
    column->tracks = track;
    return true;
}

/* Tracks go back to where they were, if that is in sight and free; the rest go leftmost. */
static void pack(Packing *packing, Track **tracks, unsigned count, unsigned room)
{
    g_autoptr(GPtrArray) homeless = g_ptr_array_sized_new(count);
    for (unsigned i = 0; i < count; i++) {
        void *key = GUINT_TO_POINTER(tracks[i]->reg);
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(packing->columns->places, key));
        if (!place || place > room || !try_column(packing, tracks[i], place - 1))
            g_ptr_array_add(homeless, tracks[i]);
    }
    /* One that spans every row needs an empty column, and those only lie further right. */
    unsigned first_empty = 0;
    for (unsigned i = 0; i < homeless->len; i++) {
        Track *track = homeless->pdata[i];
        bool spans = track->first == 0 && track->last == packing->rows - 1;
        unsigned index = MAX(packing->first_open, spans ? first_empty : 0);
        while (!try_column(packing, track, index))
            index++;
        first_empty = spans ? index + 1 : first_empty;
    }
}

static int compare_starts(const void *a, const void *b)
{
    const Track *x = *(Track *const *)a, *y = *(Track *const *)b;
    return x->first != y->first ? (int)x->first - (int)y->first
                                : (x->reg > y->reg) - (x->reg < y->reg);
}

static int compare_registers(const void *a, const void *b)
{
    const Track *x = *(Track *const *)a, *y = *(Track *const *)b;
    return (x->reg > y->reg) - (x->reg < y->reg);
}

/* Packs the unpinned tracks into `room` columns if it can. If not, those that the rows touch come
 * before those that only pass by. */
static void pack_all(const Survey *survey, GArray *list, unsigned room, bool reuses)
{
    Track **tracks = (Track **)survey->tracks->pdata + survey->pinned;
    unsigned count = survey->tracks->len - survey->pinned;
    Packing packing = {survey->columns, g_array_set_size(list, 0), survey->count, reuses, 0};
    unsigned memory = survey->has_virtual ? room : 0;
    pack(&packing, tracks, count, memory);
    if (list->len <= room)
        return;

    packing = (Packing){survey->columns, g_array_set_size(list, 0), survey->count, reuses, 0};
    g_autoptr(GPtrArray) tier = g_ptr_array_sized_new(count);
    for (int touched = 1; touched >= 0; touched--) {
        g_ptr_array_set_size(tier, 0);
        for (unsigned i = 0; i < count; i++)
            if (tracks[i]->touched == touched)
                g_ptr_array_add(tier, tracks[i]);
        pack(&packing, (Track **)tier->pdata, tier->len, memory);
    }
}

/* Choosing the columns to show. */

static unsigned measure(const Columns *columns, Column *column)
{
    column->width = columns->narrow ? 1 : 3;
    for (const Track *track = column->tracks; track && !columns->narrow;
         track = track->next_in_column)
        column->width = MAX(column->width, strlen(columns_name(columns, track).text) + 1);
    return column->width;
}

static bool is_accessed_on(const Column *column, unsigned row)
{
    const Track *track = column_track(column, row);
    Mark mark = track ? track->marks[row] : MARK_NONE;
    return mark == MARK_WRITTEN || mark == MARK_READ || mark == MARK_BOTH;
}

static bool take_room(Columns *columns, Column *column, unsigned width)
{
    if (columns->width + measure(columns, column) > width)
        return false;
    columns->width += column->width;
    return true;
}

static void show(Columns *columns, const Column *column)
{
    g_array_append_vals(columns->shown, column, 1);
    for (const Track *track = column->tracks; track; track = track->next_in_column)
        columns->hidden--;
}

static void choose(const Survey *survey, GArray *list, unsigned focus, unsigned width)
{
    Columns *columns = survey->columns;
    g_array_set_size(columns->shown, 0);
    columns->width = 0;
    columns->hidden = survey->tracks->len + survey->crowd_count;
    for (unsigned i = 0; i < survey->pinned; i++) {
        Column column = {.tracks = survey->tracks->pdata[i], .pinned = true};
        if (take_room(columns, &column, width))
            show(columns, &column);
    }

    g_autofree bool *chosen = g_new0(bool, list->len + 1);
    for (unsigned i = 0; i < list->len; i++)
        if (is_accessed_on(column_at(list, i), focus))
            chosen[i] = take_room(columns, column_at(list, i), width);
    columns->scroll = MIN(columns->scroll, list->len - MIN(list->len, 1));
    unsigned end = columns->scroll;
    for (; end < list->len && (chosen[end] || take_room(columns, column_at(list, end), width));
         end++)
        chosen[end] = true;
    /* Scrolling stops when the last column has come into sight. */
    for (; end == list->len && columns->scroll > 0; chosen[--columns->scroll] = true)
        if (!chosen[columns->scroll - 1] &&
            !take_room(columns, column_at(list, columns->scroll - 1), width))
            break;
    for (unsigned i = 0; i < list->len; i++)
        if (chosen[i])
            show(columns, column_at(list, i));
}

static void arrange(const Survey *survey, GArray *list, unsigned focus, unsigned width)
{
    Columns *columns = survey->columns;
    unsigned room = columns->narrow ? width : width / USUAL_WIDE_WIDTH;
    room -= MIN(room, survey->pinned);
    /* A column of its own is clearest, and after allocation it is what a register is. */
    bool reuses = survey->has_virtual && survey->tracks->len - survey->pinned > room;
    pack_all(survey, list, room, reuses);
    choose(survey, list, focus, width);
}

static void remember_places(Columns *columns, GArray *list, unsigned width)
{
    columns_forget(columns);
    for (unsigned i = 0; i < MIN(list->len, width); i++)
        for (const Track *track = column_at(list, i)->tracks; track; track = track->next_in_column)
            g_hash_table_insert(columns->places, GUINT_TO_POINTER(track->reg),
                                GUINT_TO_POINTER(i + 1));
}

void columns_lay_out(Columns *columns, const Listing *listing, const Row *rows, unsigned count,
                     unsigned focus, unsigned width)
{
    g_assert(count <= COLUMNS_MOST_ROWS);
    arena_free(&columns->arena);
    g_array_set_size(columns->shown, 0);
    columns->width = columns->hidden = 0;
    if (columns->style == COLUMNS_OFF || count == 0)
        return;

    g_autoptr(GPtrArray) tracks = g_ptr_array_new();
    g_autoptr(GHashTable) by_reg = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) live = g_array_new(false, false, sizeof(LiveReg));
    Survey survey = {columns, count, .tracks = tracks, .by_reg = by_reg, .live = live};
    read_rows(&survey, listing, rows, columns->scroll + width);
    if (tracks->len > survey.pinned)
        qsort(tracks->pdata + survey.pinned, tracks->len - survey.pinned, sizeof(Track *),
              survey.has_virtual ? compare_starts : compare_registers);

    g_autoptr(GArray) list = g_array_new(false, true, sizeof(Column));
    if (columns->style != COLUMNS_AUTO)
        columns->narrow = columns->style == COLUMNS_NARROW;
    arrange(&survey, list, focus, width);
    if (columns->style == COLUMNS_AUTO && !columns->narrow && columns->hidden) {
        columns->narrow = true;
        columns_forget(columns);
        arrange(&survey, list, focus, width);
    }
    remember_places(columns, list, width);
}
