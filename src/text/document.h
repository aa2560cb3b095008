/* Finding the YAML documents of a .mir file, and their top-level keys. A YAML library will not do:
 * llc accepts files that strict parsers refuse, and we must know where each byte lies. */
#pragma once

#include "ir/ir.h"

typedef struct Document {
    Span text;          /* from its "---" through its "...", where it has them */
    Span literal;       /* the content of a "--- |" document, which is the IR module */
    Span stray;         /* the first line that is neither a comment nor under a key */
    GArray *sections;   /* of Section */
    unsigned body_line; /* the number of the line that holds "body:" */
    bool is_closed;     /* by "..." or by the next document */
} Document;

typedef struct DocumentReader {
    Source *source;
    Span rest;
    unsigned line;
    Document document;
} DocumentReader;

void document_reader_init(DocumentReader *reader, Source *source);
void document_reader_clear(DocumentReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DocumentReader, document_reader_clear)

/* Lent until the next call. NULL at the end. Documents with nothing in them are passed over. */
const Document *document_next(DocumentReader *reader);
/* NULL if it lacks the key. */
const Section *document_section(const Document *document, const char *key);
