/* Reading what llc prints under -print-after-all, -print-before-all and -print-changed. */
#pragma once

#include "llvmir/module.h"

/* The line that opens a function in a dump. */
#define DUMP_OPENING "# Machine code for function "

/* Whether a line of a log does, whatever was put before it. */
bool dump_opens_function(Span line);

typedef enum DumpKind {
    DUMP_AFTER,
    DUMP_BEFORE,
    DUMP_UNCHANGED, /* only a banner, which says that the pass did nothing */
    DUMP_FILTERED,  /* only a banner, which says that llc was told not to look */
    DUMP_CUT_SHORT,
} DumpKind;

/* One function at one pass. It is lent for the length of a call. */
typedef struct DumpEntry {
    DumpKind kind;
    const char *function;
    const char *pass;  /* as on llc's command line where the banner has that, else its title */
    const char *title; /* "Greedy Register Allocator" */
    const char *log;   /* the name of the file */
    unsigned line;     /* where the text starts there */
    Span text;         /* from DUMP_OPENING on */
    IrModule *ir;      /* the last dump of IR before it, or NULL */
    const char *ignored_cpu; /* a GPU that llc has said it does not know, or NULL */
    bool repeats;            /* whether the entry before it had the same text */
} DumpEntry;

/* Splitting a log into entries as its bytes arrive, in the memory of one entry. */

typedef struct DumpReader DumpReader;
typedef bool DumpListener(const DumpEntry *entry, void *data, GError **error);

DumpReader *dump_reader_new(const char *log, DumpListener *listener, void *data);
void dump_reader_free(DumpReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DumpReader, dump_reader_free)

/* These fail only if the listener does. */
bool dump_reader_feed(DumpReader *reader, Span bytes, GError **error);
bool dump_reader_finish(DumpReader *reader, GError **error);

/* The GPU and features that the rest of the log gives away, if any. */
const TargetFlags *dump_reader_target(const DumpReader *reader);
/* The lines outside the entries that tell of errors and crashes. */
const char *dump_reader_complaints(const DumpReader *reader);

/* Making sense of an entry. */

/* By the id of each instruction that dump_read_body gave: part of its address if -print-mi-addrs
 * showed that, else its slot index, else 0. The caller frees them. */
uint32_t *dump_read_tags(const DumpEntry *entry, const Function *fn);

/* A function with a body and no header. An error gives its place in the log if `locate` is set,
 * which costs as much as the lines before it. */
Function *dump_read_body(const DumpEntry *entry, bool locate, GError **error);

/* What only the earlier entries of a function can tell about its frame. Start with it zeroed. */
typedef struct DumpFrame {
    bool started, is_final;
    unsigned first_spill_slot;
} DumpFrame;

/* To be called on every entry of a function in turn. */
void dump_follow_frame(DumpFrame *frame, const DumpEntry *entry);
/* Gives a function that has the entry's body its properties, live-ins and frame, as pending edits.
 */
void dump_set_header(Function *fn, const DumpEntry *entry, const DumpFrame *frame);
