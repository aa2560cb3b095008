/* The lives of the registers over some rows of a listing. Private to view/. */
#pragma once

#include "view/columns.h"

typedef struct Survey {
    Columns *columns;  /* gives the user's choices, and the arena for the tracks */
    unsigned count;    /* of rows */
    GPtrArray *tracks; /* the pinned ones first */
    unsigned pinned;
    bool has_virtual;
    unsigned crowd_count; /* what is live and has no track */

    /* While the rows are read. */
    unsigned row, most_tracks;
    GHashTable *by_reg; /* to its first track; those of an opened tuple are an array */
    GArray *live;
} Survey;

/* `reach` is how many columns could come into sight. */
Survey tracks_survey(Columns *columns, const Listing *listing, const Row *rows, unsigned count,
                     unsigned reach);
void tracks_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, tracks_clear)

/* Makes one track of each run of physical registers that only pass by. */
void tracks_join_passing(Survey *survey);
