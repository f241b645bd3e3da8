/* ghirbal.exe and, with WINDOW defined, ghirbal-window.exe, which opens no console.
 * Python runs inside this process, so the taskbar shows and pins Ghirbal, not Python. */

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#ifdef WINDOW
#define WORKER L"pythonw.exe"
#else
#define WORKER L"python.exe"
int _dowildcard = -1; /* cmd.exe leaves *.csv to the program */
#endif

/* A worker process is started from sys.executable, which must be a plain Python. */
#define PROGRAM \
    L"import sys; sys.executable = sys._base_executable = sys.prefix + '\\\\" WORKER L"'; " \
    L"from ghirbal.__main__ import main; main()"
#define LOAD_ERROR_MESSAGE L"Ghirbal's files are missing or damaged. Install it again."

enum { MAX_LONG_PATH = 32768, EXTRA_ARGUMENT_COUNT = 2 };
typedef int (*PythonMain)(int, wchar_t **);

static PythonMain load_python(void) {
    static wchar_t path[MAX_LONG_PATH + MAX_PATH];
    if (!GetModuleFileNameW(NULL, path, MAX_LONG_PATH))
        return NULL;
    wcscpy(wcsrchr(path, L'\\'), L"\\ghirbal-runtime");
    AddDllDirectory(path);
    SetDllDirectoryW(path); /* this also stops the search of the working directory */
    wcscat(path, L"\\python314.dll");
    HMODULE python = LoadLibraryExW(path, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return python ? (PythonMain)(void *)GetProcAddress(python, "Py_Main") : NULL;
}

int wmain(int argc, wchar_t **argv) {
    PythonMain python_main = load_python();
    wchar_t **arguments = calloc(argc + EXTRA_ARGUMENT_COUNT + 1, sizeof *arguments);
    if (!python_main || !arguments) {
#ifdef WINDOW
        MessageBoxW(NULL, LOAD_ERROR_MESSAGE L"\n\nملفات غربال مفقودة أو تالفة. ثبّته من جديد.", L"Ghirbal",
                    MB_ICONERROR);
#else
        fputws(L"Error: " LOAD_ERROR_MESSAGE L"\n", stderr);
#endif
        return 1;
    }
    arguments[0] = argv[0];
    arguments[1] = L"-c";
    arguments[2] = PROGRAM;
    memcpy(arguments + 1 + EXTRA_ARGUMENT_COUNT, argv + 1, (argc - 1) * sizeof *argv);
    return python_main(argc + EXTRA_ARGUMENT_COUNT, arguments);
}
