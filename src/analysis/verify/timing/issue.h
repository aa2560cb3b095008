/* What an instruction leaves outstanding when it issues, and what it needs to have finished. */
#pragma once

#include "ir/ir.h"
#include "target/counters.h"

/* Operations of one queue and counter finish in the order in which they issue. */
typedef enum __attribute__((packed)) WaitQueue {
    QUEUE_NONE, /* it may finish before or after any other */
    QUEUE_MEMORY,
    QUEUE_LDS,
    QUEUE_GDS,
    QUEUE_COLOR,
    QUEUE_POSITION,
    QUEUE_PARAMETER,
    QUEUE_TO_LDS,
    QUEUE_FROM_LDS,
} WaitQueue;

/* What an outstanding operation does to memory, as a set of bits. */
enum {
    DOES_NOTHING_SHARED = 1 << 0,
    DOES_READ_LDS = 1 << 1,
    DOES_WRITE_LDS = 1 << 2,
    DOES_FILL_LDS = 1 << 3, /* from memory, so that later LDS accesses can overtake it */
    DOES_READ_GLOBAL = 1 << 4,
    DOES_WRITE_GLOBAL = 1 << 5,
    DOES_ACQUIRE = 1 << 6,
    DOES_SYNCHRONIZE = 1 << 7, /* a GWS operation, which the very next instruction must wait for */
    DOES_ANYTHING = (1 << 8) - 1,
};

/* Results that come back by one path are written in order, so the later needs no wait. */
typedef enum __attribute__((packed)) ResultPath {
    PATH_NONE,
    PATH_MEMORY,
    PATH_SAMPLER,
    PATH_BVH,
    PATH_LDS,
} ResultPath;

/* An operation adds one to a counter, and takes it off when this much of it is done. */
typedef struct Ticket {
    WaitCounter counter;
    WaitQueue queue;
    bool holds_results, holds_sources;
    ResultPath path;
    uint8_t does; /* if it is 0, nobody ever needs to wait for the operation itself */
} Ticket;

typedef struct IssueEffect {
    uint8_t ticket_count;
    Ticket tickets[3];
    ResultPath path;   /* if all its results come by one */
    uint8_t needs;     /* what must not be outstanding */
    uint8_t publishes; /* what a fence beside it would not leave outstanding */
    bool accesses_lds;
    bool waits; /* on a counter: ask waits_decode */
} IssueEffect;

IssueEffect issue_effect(const Gpu *gpu, const Instr *mi);
/* Whether an LDS access may touch what a load into LDS fills. */
bool issue_may_alias(const Instr *fill, const Instr *access);
/* The same number for fills of which issue_may_alias says the same. */
unsigned issue_alias_class(const Instr *fill);
