/* Parts of Windows 10 that Wine 8 lacks. They go into the checks' own Wine, never an installer. */

#include <windows.h>
#include <ntsecapi.h>

BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) { return RtlGenRandom(data, size); }

/* Qt links to old text encodings and to colour profiles, and does without either. */
void *return_null(void) { return NULL; }
