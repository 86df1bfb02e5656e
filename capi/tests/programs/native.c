/* Machine code: that it runs, that it can be turned off, and that a host sees no other difference. */

#include <time.h>

#include "check.h"

static int is_native(lua_State* L)
{
    lua_pushboolean(L, lua_incustomexecution(L, 1));
    lua_pushboolean(L, lua_hascustomexecution(L, 1));
    return 2;
}

static int enable(lua_State* L)
{
    luau_codegen_setenabled(L, lua_toboolean(L, 1));
    return 0;
}

static int refuse(lua_State* L)
{
    luaL_argcheck(L, luaL_checkinteger(L, 1) < 500, 1, "too high");
    return 0;
}

/* A state of its own, which with this flag compiles a function as soon as it has run. */
static lua_State* new_state(const char* flags)
{
    lua_State* L = lua_newstatewithflags(NULL, NULL, flags);
    luaL_openlibs(L);
    define(L, "is_native", is_native, NULL);
    define(L, "enable", enable, NULL);
    define(L, "refuse", refuse, NULL);
    return L;
}

#define COUNT "function count() local n = 0 for i = 1, 1000 do if is_native() then n += 1 end end return n end "

static void only_a_state_that_asks_compiles(lua_State* unused)
{
    (void)unused;
    lua_State* L = new_state("DebugJitEager=true");
    luau_codegen_setenabled(L, 1);
    CHECK(luau_codegen_supported() && !luau_codegen_isenabled(L));
    RUN(L, COUNT "assert(count() == 0 and count() == 0)");
    luau_codegen_create(L);
    luau_codegen_create(L);
    CHECK(luau_codegen_isenabled(L) && !lua_incustomexecution(L, 0) && !lua_hascustomexecution(L, 5));
    RUN(L, COUNT "count() assert(count() > 900)");
    lua_close(L);
}

static void hot_code_is_compiled_in_the_background(lua_State* unused)
{
    (void)unused;
    lua_State* L = new_state("DebugJitEager=false,DebugGcStress=false");
    luau_codegen_create(L);
    CHECK(load_with(L, "=test", "local sum, now, has = 0 for i = 1, 1000 do sum += i now, has = is_native() end return now and has, sum", NULL) == 0);
    luau_codegen_compile(L, 1);
    luau_codegen_compile(L, LUA_GLOBALSINDEX);
    const time_t start = time(NULL);
    do
    {
        CHECK(time(NULL) - start < 600);
        lua_settop(L, 1);
        lua_pushvalue(L, 1);
        lua_call(L, 0, 2);
        CHECK(lua_tointeger(L, 3) == 500500);
    } while (!lua_toboolean(L, 2));
    lua_close(L);
}

static void it_can_be_turned_off_and_on(lua_State* unused)
{
    (void)unused;
    lua_State* L = new_state("DebugJitEager=true");
    luau_codegen_create(L);
    RUN(L, COUNT "count() enable(false) assert(count() == 0)");
    CHECK(!luau_codegen_isenabled(L));
    RUN(L, "local old = count " COUNT "assert(count() == 0) enable(true) count() assert(count() > 900 and old() > 900)");
    RUN(L, "local n = 0 for i = 1, 1000 do enable(i <= 500) if is_native() then n += 1 end end assert(n > 400 and n < 505)");

    lua_singlestep(L, 1);
    lua_singlestep(L, 0);
    luau_codegen_setenabled(L, 1);
    CHECK(!luau_codegen_isenabled(L));
    lua_close(L);
}

static void stop(lua_State* L, int gc)
{
    if (gc < 0)
        luaL_error(L, "stopped");
}

static int start_stopping(lua_State* L)
{
    if (lua_incustomexecution(L, 1))
        lua_callbacks(L)->interrupt = stop;
    return 0;
}

static void the_host_keeps_control(lua_State* unused)
{
    (void)unused;
    lua_State* L = new_state("DebugJitEager=true");
    luau_codegen_create(L);
    FAILS(L, "for i = 1, 1000 do\n refuse(i)\n end", "test:2: invalid argument #1 to 'refuse' (too high)");

    RUN(L, "local step = tonumber('1') function sum() local n = 0 for i = 1, 100 do n += step end return n end\n"
           "for i = 1, 20 do assert(sum() == 100) end return sum");
    lua_pushinteger(L, 2);
    CHECK(lua_setupvalue(L, 1, 1));
    RUN(L, "assert(sum() == 200)");

    define(L, "start_stopping", start_stopping, NULL);
    CHECK(attempt(L, "while true do start_stopping() end") == LUA_ERRRUN && strstr(lua_tostring(L, -1), "stopped"));
    lua_close(L);
}

TESTS(only_a_state_that_asks_compiles, hot_code_is_compiled_in_the_background, it_can_be_turned_off_and_on, the_host_keeps_control)
