/* Telling what kind of file the user has named, and opening it. */
#include "command/session.h"
#include "text/read.h"

bool session_open(Session *session, const char *path, GError **error)
{
    g_autoptr(Source) source = source_read(path, error);
    Module *module = source ? read_module(source, &session->flags, error) : NULL;
    if (!module)
        return false;
    session_set_module(session, module, strcmp(path, "-") == 0 ? NULL : path);
    return true;
}
