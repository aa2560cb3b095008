#include "ui/tui/tui.h"
json_t *lanes_run_witness(Call *call, GError **error)
{
    return command_run(call->session, "check", error);
}
Instr *lanes_next_instr(const Tui *tui G_GNUC_UNUSED)
{
    return NULL;
}
static void draw(Tui *tui G_GNUC_UNUSED, Rect area G_GNUC_UNUSED)
{
}
const Pane lanes_pane = {draw, NULL};
