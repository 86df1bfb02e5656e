/* What the test programs share. Each takes the names of flags to turn on as its arguments. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "lapix.h"
#include "luacode.h"
#include "luacodegen.h"
#include "lualib.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, "false"))
#define CHECK_TEXT(actual, wanted) check_text(__FILE__, __LINE__, actual, wanted)
/* Runs a script, which must succeed, and leaves its results. */
#define RUN(L, source) (attempt(L, source) == LUA_OK ? (void)0 : fail(__FILE__, __LINE__, "success", lua_tostring(L, -1)))
/* Runs a script, which must fail with this message. */
#define FAILS(L, source, message) (CHECK(attempt(L, source) != LUA_OK), CHECK_TEXT(lua_tostring(L, -1), message), lua_pop(L, 1))

static inline void fail(const char* file, int line, const char* wanted, const char* actual)
{
    fprintf(stderr, "%s:%d: wanted %s, got %s\n", file, line, wanted, actual ? actual : "NULL");
    exit(1);
}

static inline void check_text(const char* file, int line, const char* actual, const char* wanted)
{
    if (!actual || strcmp(actual, wanted) != 0)
        fail(file, line, wanted, actual);
}

static inline int load_with(lua_State* L, const char* name, const char* source, lua_CompileOptions* options)
{
    size_t size = 0;
    char* bytecode = luau_compile(source, strlen(source), options, &size);
    const int result = luau_load(L, name, bytecode, size, 0);
    free(bytecode);
    return result;
}

static inline int attempt(lua_State* L, const char* source)
{
    return load_with(L, "=test", source, NULL) != 0 ? LUA_ERRSYNTAX : lua_pcall(L, 0, LUA_MULTRET, 0);
}

/* Pushes a thread that is ready to run a script. */
static inline lua_State* spawn(lua_State* L, const char* source)
{
    lua_State* thread = lua_newthread(L);
    CHECK(load_with(thread, "=test", source, NULL) == 0);
    return thread;
}

static inline void define(lua_State* L, const char* name, lua_CFunction function, lua_Continuation continuation)
{
    lua_pushcclosurek(L, function, name, 0, continuation);
    lua_setglobal(L, name);
}

typedef void (*Test)(lua_State* L);

/* Runs each test, up to a NULL, in a state of its own. */
static inline int run_tests(int argc, char** argv, const Test* tests)
{
    CHECK(luau_setfflagpreset("recommended"));
    for (int i = 1; i < argc; i++)
        CHECK(luau_setfflag(argv[i], 1));
    for (; *tests; tests++)
    {
        lua_State* L = luaL_newstate();
        luaL_openlibs(L);
        if (lua_getfflag(L, "DebugJitEager") == 1)
            luau_codegen_create(L);
        (*tests)(L);
        lua_close(L);
    }
    return 0;
}

#define TESTS(...) \
    int main(int argc, char** argv) \
    { \
        static const Test tests[] = {__VA_ARGS__, NULL}; \
        return run_tests(argc, argv, tests); \
    }

#endif
