// The functions that compiled code calls, as one object file.

#include "call.c"
#include "print.c"
#include "team.c"
// After those that it uses.
#include "main.c"
