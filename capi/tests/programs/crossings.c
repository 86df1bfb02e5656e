/* Hot loops over the host's functions and userdata, in which something changes once they have been compiled. */

#include "check.h"

enum { DIRECT_TAG = 3 };

static int make(lua_State* L)
{
    const int tag = luaL_checkinteger(L, 1);
    *(double*)lua_newuserdatatagged(L, sizeof(double), tag) = luaL_checknumber(L, 2);
    lua_pushvalue(L, 3);
    lua_setmetatable(L, -2);
    return 1;
}

static int get(lua_State* L)
{
    const double value = *(double*)lua_touserdata(L, 1);
    if (value < 0)
        luaL_error(L, "negative");
    lua_pushnumber(L, value);
    return value > 0;
}

static int set(lua_State* L)
{
    *(double*)lua_touserdata(L, 1) = luaL_checknumber(L, 3);
    return 0;
}

static int name(lua_State* L)
{
    lua_pushstring(L, lua_namecallatom(L, NULL));
    return 1;
}

static int identity(lua_State* L)
{
    return lua_gettop(L);
}

static int pause_at(lua_State* L)
{
    return lua_tointeger(L, 1) == lua_tointeger(L, 2) ? lua_yield(L, 1) : 1;
}

static int call_back(lua_State* L)
{
    lua_pushvalue(L, lua_gettop(L));
    lua_call(L, 0, 1);
    return 1;
}

static void get_negated(void* data, void* result)
{
    lua_userdatadirectfield_setnumber(result, -*(double*)data);
}

static int make_direct(lua_State* L)
{
    lua_registeruserdatadirectfieldget(L, DIRECT_TAG, "x", get_negated);
    return 0;
}

static void prepare(lua_State* L)
{
    static const luaL_Reg functions[] = {{"make", make}, {"get", get}, {"set", set}, {"name", name}, {"identity", identity},
        {"pause_at", pause_at}, {"call_back", call_back}, {"make_direct", make_direct}, {NULL, NULL}};
    for (const luaL_Reg* function = functions; function->name; function++)
        define(L, function->name, function->func, NULL);
    RUN(L, "meta = {__index = get, __newindex = set, __namecall = name, __add = get} object = make(3, 1, meta)");
}

static void fields(lua_State* L)
{
    prepare(L);
    RUN(L, "for i = 1, 99 do object.x = i assert(object.x == i and object[i] == i and object + 1 == i) end");
    RUN(L, "for i = 99, 0, -1 do object[1] = i assert(object.x == (if i > 0 then i else nil)) end");
    FAILS(L, "for i = 99, -1, -1 do\n object.x = i\n local _ = object.x\n end", "test:3: negative");
    RUN(L, "object.x = 1 for i = 1, 99 do if i == 70 then meta.__index = {x = 2} end assert(object.x == 1 + i // 70) end");
}

static void direct_fields(lua_State* L)
{
    prepare(L);
    RUN(L, "for i = 1, 99 do if i == 70 then make_direct() end assert(object.x == (if i < 70 then 1 else -1)) end");
    RUN(L, "for i = 1, 99 do assert(make(if i < 70 then 3 else 4, i, meta).x == (if i < 70 then -i else i)) end");
}

static void methods(lua_State* L)
{
    prepare(L);
    RUN(L, "for i = 1, 99 do assert(object:first() .. object:second() == 'firstsecond') end");
    RUN(L, "meta.__index = {go = get} for i = 1, 99 do\n"
           "if i == 70 then meta.__namecall = nil end assert(object:go() == (if i < 70 then 'go' else 1)) end");
    RUN(L, "for i = 1, 99 do if i == 70 then meta.__index.go = identity end assert(object:go() == (if i < 70 then 1 else object)) end");
    RUN(L, "for i = 1, 99 do if i == 70 then meta.__namecall = name end assert(object:go() == (if i < 70 then object else 'go')) end");
}

static void calls(lua_State* L)
{
    prepare(L);
    RUN(L, "for i = 1, 99 do local a, b, c = identity(i, 2) assert(a == i and b == 2 and c == nil and identity() == nil) end");
    RUN(L, "for i = 1, 99 do assert(select('#', identity(table.unpack(table.create(i // 30, 1)))) == i // 30) end");
    RUN(L, "local run = coroutine.wrap(function() local sum = 0 for i = 1, 99 do sum += pause_at(70, i) end return sum end)\n"
           "assert(run() == 70 and run(1000) == 99 * 50 - 70 + 1000)");
    RUN(L, "local function deep(n) return if n == 0 then 0 else 1 + deep(n - 1) end\n"
           "for i = 1, 99 do assert(i + call_back(function() return deep(i // 70 * 5000) end) == i + i // 70 * 5000) end");
}

TESTS(fields, direct_fields, methods, calls)
