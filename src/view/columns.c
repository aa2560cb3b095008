/* Packs the tracks of some rows into columns, as a linear-scan allocator packs live ranges into
 * registers, and chooses the columns that there is room to show. */
#include "view/columns.h"

#include "view/tracks.h"

enum {
    LONGEST_NAME = 8,
    USUAL_WIDE_WIDTH = 4,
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

char columns_letter(unsigned index)
{
    static const char letters[] = G_CSET_a_2_z G_CSET_A_2_Z;
    return letters[index % (sizeof letters - 1)];
}

static Label physical_name(Reg reg)
{
    Label name = phys_label(REG_OF_DWORDS(phys_first_dword(reg), 1));
    if (g_str_has_prefix(name.text + 2, "gpr")) {
        unsigned long first = strtoul(name.text + strlen("$vgpr"), NULL, 10);
        return label_printf(phys_dwords(reg) > 1 ? "%c%lu:%lu" : "%c%lu", name.text[1], first,
                            first + phys_dwords(reg) - 1);
    }
    if (reg == REG_VCC_LO || reg == REG_VCC_HI)
        return label_printf(reg == REG_VCC_LO ? "vcc" : "vcch");
    return label_printf("%s", phys_label(reg).text + 1);
}

Label columns_name(const Columns *columns, const LiveTrack *track)
{
    if (!reg_is_virtual(track->reg))
        return physical_name(track->reg);
    Label name = reg_label(columns->fn, track->reg);
    if (columns->narrow)
        return track->dword < 0 ? name : label_printf("%s.%d", name.text, track->dword);
    if (track->dword > 0)
        return label_printf(".%d", track->dword);
    if (strlen(name.text) > LONGEST_NAME)
        memcpy(name.text + LONGEST_NAME - 1, "~", 2);
    return name;
}

const LiveTrack *column_track(const Column *column, unsigned row)
{
    const LiveTrack *nearest = NULL;
    unsigned least = UINT_MAX;
    for (const LiveTrack *track = column->tracks; track; track = track->next_in_column) {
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
    const LiveTrack *track = column_track(column, row);
    if (columns->narrow || !track || !column->tracks->next_in_column || row != track->first ||
        track->marks[row] != MARK_WRITTEN)
        return (Label){""};
    return label_printf("%s", columns_name(columns, track).text + reg_is_virtual(track->reg));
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

static bool try_column(Packing *packing, LiveTrack *track, unsigned index)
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
static void pack(Packing *packing, LiveTrack **tracks, unsigned count, unsigned room)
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
        LiveTrack *track = homeless->pdata[i];
        bool spans = track->first == 0 && track->last == packing->rows - 1;
        unsigned index = MAX(packing->first_open, spans ? first_empty : 0);
        while (!try_column(packing, track, index))
            index++;
        first_empty = spans ? index + 1 : first_empty;
    }
}

int columns_compare_starts(const void *a, const void *b)
{
    const LiveTrack *x = *(LiveTrack *const *)a, *y = *(LiveTrack *const *)b;
    return x->first != y->first ? (int)x->first - (int)y->first
                                : (x->reg > y->reg) - (x->reg < y->reg);
}

/* Packs the unpinned tracks into `room` columns if it can. If not, those that the rows touch come
 * before those that only pass by. */
static void pack_all(const Survey *survey, GArray *list, unsigned room, bool reuses)
{
    LiveTrack **tracks = (LiveTrack **)survey->tracks->pdata + survey->pinned;
    unsigned count = survey->tracks->len - survey->pinned;
    Packing packing = {survey->columns, g_array_set_size(list, 0), survey->count, reuses, 0};
    unsigned memory = survey->has_virtual || reuses ? room : 0;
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
        pack(&packing, (LiveTrack **)tier->pdata, tier->len, memory);
    }
}

/* Choosing the columns to show. */

static unsigned measure(const Columns *columns, Column *column)
{
    column->width = columns->narrow ? 1 : 3;
    for (const LiveTrack *track = column->tracks; track && !columns->narrow;
         track = track->next_in_column)
        column->width = MAX(column->width, strlen(columns_name(columns, track).text) + 1);
    return column->width;
}

bool track_is_accessed(const LiveTrack *track, unsigned row)
{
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
    for (const LiveTrack *track = column->tracks; track; track = track->next_in_column)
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
        if (track_is_accessed(column_track(column_at(list, i), focus), focus))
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
    /* A column of its own is clearest. */
    bool reuses = survey->tracks->len - survey->pinned > room;
    pack_all(survey, list, room, reuses);
    choose(survey, list, focus, width);
}

static void remember_places(Columns *columns, GArray *list, unsigned width)
{
    columns_forget(columns);
    for (unsigned i = 0; i < MIN(list->len, width); i++)
        for (const LiveTrack *track = column_at(list, i)->tracks; track;
             track = track->next_in_column)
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

    g_auto(Survey) survey = tracks_survey(columns, listing, rows, count, columns->scroll + width);
    if (survey.tracks->len * USUAL_WIDE_WIDTH > width)
        tracks_join_passing(&survey);
    if (survey.has_virtual)
        qsort(survey.tracks->pdata + survey.pinned, survey.tracks->len - survey.pinned,
              sizeof(LiveTrack *), columns_compare_starts);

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
