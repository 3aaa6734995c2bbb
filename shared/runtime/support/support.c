// The functions that compiled code calls, as one object file.

#include "call.c"
#include "print.c"
// After the two that it uses.
#include "main.c"
