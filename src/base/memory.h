/* Tuning of the C library's allocator. */
#pragma once

/* Asks for the start of the heap to be in huge pages. Faulting in small ones otherwise takes a
 * third of the time that a file of a few megabytes needs. Call it first; it is only a hint. */
void memory_prefer_huge_pages(void);
