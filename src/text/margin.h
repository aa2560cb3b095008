/* What a build system or a terminal adds to each line of a log. */
#pragma once

#include "base/span.h"

/* Whether the text before one of llc's own lines could stand before every line: a timestamp, a
 * job's name and a number, or the marks of a quotation. */
bool margin_is_plausible(Span text);
/* The line without its margin, if it has one shaped like the example; else the whole line. */
Span margin_strip(Span example, Span line);

/* The line without the codes that colour it. It is put in `room` if it had any. */
Span margin_strip_colours(Span line, GString *room);
