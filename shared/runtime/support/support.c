// The functions that compiled code calls, as one object file.

#include "print.c"
#include "team.c"
#include "workspace.c"
// After those that they use.
#include "call.c"
#include "list.c"
#include "main.c"
