/* Input past these is refused at once. mirdbg(1) states them. */
#pragma once

enum {
    LIMIT_FILE_BYTES = 2000 * 1000 * 1000,
    LIMIT_SCRIPT_BYTES = 1000 * 1000 * 1000, /* that Lua holds */
    LIMIT_NUMBER = 100 * 1000 * 1000,        /* of a virtual register, a block or a stack object */
    LIMIT_OPERANDS = 10000,                  /* in one instruction */
    LIMIT_NESTING = 100,                     /* of YAML values, and of scripts that run scripts */
};
