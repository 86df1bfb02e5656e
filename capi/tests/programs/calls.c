/* Calls in both directions, and the errors that cross them. */

#define LUWU_LUAU_API

#include "check.h"

static int counter(lua_State* L)
{
    lua_pushinteger(L, lua_tointeger(L, lua_upvalueindex(1)) + luaL_optinteger(L, 1, 1));
    lua_pushvalue(L, -1);
    lua_replace(L, lua_upvalueindex(1));
    CHECK(lua_isnone(L, lua_upvalueindex(2)) && !lua_getcclosuredata(L));
    return 1;
}

static int read_data(lua_State* L)
{
    lua_pushinteger(L, *(int*)lua_getcclosuredata(L));
    return 1;
}

static size_t freed;

static void free_data(lua_State* L, void* data, size_t size)
{
    (void)L;
    freed = size + *(int*)data;
}

static void closures(lua_State* L)
{
    lua_pushinteger(L, 10);
    lua_pushcclosure(L, counter, "counter", 1);
    CHECK(lua_tocfunction(L, 1) == counter && lua_iscfunction(L, 1) && lua_gettop(L) == 1);
    lua_setglobal(L, "counter");
    *(int*)lua_pushcclosurewithdata(L, read_data, NULL, 20, free_data) = 100;
    lua_setglobal(L, "data");
    RUN(L, "assert(counter() == 11 and counter(4) == 15 and data() == 100) data = nil");
    FAILS(L, "counter('many')", "test:1: invalid argument #1 to 'counter' (number expected, got string)");
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(freed == 120);

    RUN(L, "local n = 0 return function() n += 1 return n, name end");
    lua_State* other = lua_newthread(L);
    luaL_sandboxthread(other);
    RUN(other, "name = 'other'");
    lua_xpush(L, other, 1);
    lua_clonefunction(other, 1);
    lua_call(other, 0, 2);
    CHECK_TEXT(lua_tostring(other, -1), "other");
    lua_pushvalue(L, 1);
    lua_call(L, 0, 3);
    CHECK(lua_tointeger(L, -3) == 2 && lua_isnil(L, -2) && lua_gettop(L) == 5);
}

static int call(lua_State* L)
{
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

static int refuse(lua_State* L)
{
    luaL_error(L, "%s %d %.1f", "refused", 1, 2.5);
}

static int choose(lua_State* L)
{
    static const char* const options[] = {"left", "right", NULL};
    lua_pushinteger(L, luaL_checkoption(L, 1, "right", options));
    return 1;
}

static void errors(lua_State* L)
{
    define(L, "call", call, NULL);
    define(L, "refuse", refuse, NULL);
    define(L, "choose", choose, NULL);
    FAILS(L, "\nrefuse()", "test:2: refused 1 2.5");
    FAILS(L, "assert(choose() == 1) choose('up')", "test:1: invalid argument #1 to 'choose' (invalid option 'up')");
    FAILS(L, "local function f() call(f) end f()", "C stack overflow");
    FAILS(L, "coroutine.wrap(call)(coroutine.yield)", "test:1: attempt to yield across metamethod/C-call boundary");
    FAILS(L, "local x =", "test:1: Expected identifier when parsing expression, got <eof>");
    RUN(L, "local value = {} assert(select(2, pcall(call, call, error, value)) == value)");
    CHECK(lua_cpcall(L, refuse, NULL) == LUA_ERRRUN && lua_gettop(L) == 1);
}

static int trace(lua_State* L)
{
    luaL_traceback(L, L, lua_tostring(L, 1), 0);
    lua_pushboolean(L, 1);
    return 2;
}

static void handlers(lua_State* L)
{
    define(L, "call", call, NULL);
    lua_pushcfunction(L, trace, "trace");
    RUN(L, "local function inner() error('deep', 0) end\nreturn function() call(inner) end, error, function() local function f() f() end f() end");
    lua_pushvalue(L, 2);
    CHECK(lua_pcall(L, 0, 0, 1) == LUA_ERRRUN && lua_gettop(L) == 5);
    CHECK_TEXT(lua_tostring(L, 5), "deep\ntest:1 function inner\ntest:2\n");
    lua_pushvalue(L, 2);
    CHECK(lua_pcallmulti(L, 0, 0, 1) == LUA_ERRRUN && lua_gettop(L) == 7 && lua_isboolean(L, 7));
    lua_pushvalue(L, 2);
    CHECK(lua_pcall(L, 0, 0, 3) == LUA_ERRERR);
    CHECK_TEXT(lua_tostring(L, 8), "error in error handling");
    lua_pushvalue(L, 4);
    CHECK(lua_pcall(L, 0, 0, 1) == LUA_ERRRUN && strncmp(lua_tostring(L, 9), "test:2: stack overflow\n", 23) == 0);
}

static void sandboxes(lua_State* L)
{
    luaL_sandbox(L);
    FAILS(L, "math.pi = 3", "test:1: attempt to modify a readonly table");
    lua_State* script = lua_newthread(L);
    luaL_sandboxthread(script);
    RUN(script, "mine = math.pi");
    CHECK(lua_getglobal(script, "mine") == LUA_TNUMBER && lua_getglobal(L, "mine") == LUA_TNIL);
}

static void destroy_plainly(void* data)
{
    freed = *(size_t*)data;
}

static void luau_forms(lua_State* L)
{
    lua_pushnil(L);
    CHECK(lua_ref(L, 1) == 0 && LUA_REFNIL == 0 && lua_unref(L, LUA_REFNIL) == -1 && LUA_NOREF == -1);
    *(size_t*)lua_newuserdatadtor(L, sizeof(size_t), destroy_plainly) = 7;
    lua_pop(L, 1);
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(freed == 7);
}

TESTS(closures, errors, handlers, sandboxes, luau_forms)
