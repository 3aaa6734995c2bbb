// The functions that compiled code calls, as one object file.

#include "call.c"
#include "print.c"
#include "team.c"
// After those that they use.
#include "list.c"
#include "main.c"
