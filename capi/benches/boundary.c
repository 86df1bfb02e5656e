/* The cases of the boundary benchmark. It uses only what has the same binary interface in Luau and in Luwu.
 *
 * Usage: boundary FILTER [FLAG...]. It prints each case's name, a tab, and the nanoseconds for one operation. */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "lapix.h"
#include "luacode.h"
#include "lualib.h"

enum { POINT_TAG = 1, DIRECT_TAG, ATOM_X = 0, ATOM_MOVE, ATOM_OTHER, SAMPLES = 5 };

typedef struct Point
{
    double x, y;
} Point;

static int add(lua_State* L)
{
    lua_pushnumber(L, luaL_checknumber(L, 1) + luaL_checknumber(L, 2));
    return 1;
}

static int refuse(lua_State* L)
{
    luaL_error(L, "refused");
}

static int16_t atom_of(lua_State* L, const char* name, size_t size)
{
    (void)L, (void)size;
    return strcmp(name, "x") == 0 ? ATOM_X : strcmp(name, "move") == 0 ? ATOM_MOVE : ATOM_OTHER;
}

static int point_index(lua_State* L)
{
    const Point* point = lua_touserdatatagged(L, 1, POINT_TAG);
    int atom = ATOM_OTHER;
    lua_tostringatom(L, 2, &atom);
    luaL_argcheck(L, atom == ATOM_X, 2, "no such field");
    lua_pushnumber(L, point->x);
    return 1;
}

static int point_newindex(lua_State* L)
{
    Point* point = lua_touserdatatagged(L, 1, POINT_TAG);
    int atom = ATOM_OTHER;
    lua_tostringatom(L, 2, &atom);
    luaL_argcheck(L, atom == ATOM_X, 2, "no such field");
    point->x = luaL_checknumber(L, 3);
    return 0;
}

static int point_namecall(lua_State* L)
{
    Point* point = lua_touserdatatagged(L, 1, POINT_TAG);
    int atom = ATOM_OTHER;
    lua_namecallatom(L, &atom);
    luaL_argcheck(L, atom == ATOM_MOVE, 1, "no such method");
    point->x += luaL_checknumber(L, 2);
    return 0;
}

static void point_y(void* point, void* result)
{
    lua_userdatadirectfield_setnumber(result, ((Point*)point)->y);
}

static int new_point(lua_State* L)
{
    Point* point = lua_newuserdatataggedwithmetatable(L, sizeof(Point), POINT_TAG);
    point->x = point->y = 1;
    return 1;
}

/* The same members through direct access, for userdata with a tag of their own. */

static void direct_get(lua_State* L, void* point, int atom, uint16_t* slot, int tag)
{
    (void)slot, (void)tag;
    luaL_argcheck(L, atom == ATOM_X, 2, "no such field");
    lua_pushnumber(L, ((Point*)point)->x);
}

static int direct_namecall(lua_State* L, void* point, int atom, uint16_t* slot, int tag)
{
    (void)slot, (void)tag;
    luaL_argcheck(L, atom == ATOM_MOVE, 1, "no such method");
    ((Point*)point)->x += luaL_checknumber(L, 2);
    return 0;
}

static int indirect(lua_State* L)
{
    luaL_error(L, "the access was not direct");
}

static int new_direct(lua_State* L)
{
    ((Point*)lua_newuserdatataggedwithmetatable(L, sizeof(Point), DIRECT_TAG))->x = 1;
    return 1;
}

static lua_State* new_state(void)
{
    lua_State* L = luaL_newstate();
    luaL_openlibs(L);
    return L;
}

static void add_host_functions(lua_State* L)
{
    static const luaL_Reg globals[] = {
        {"add", add}, {"refuse", refuse}, {"newpoint", new_point}, {"newdirect", new_direct}, {NULL, NULL}};
    static const luaL_Reg bypassed[] = {{"__index", indirect}, {"__namecall", indirect}, {NULL, NULL}};
    static const luaL_Reg metamethods[] = {
        {"__index", point_index}, {"__newindex", point_newindex}, {"__namecall", point_namecall}, {NULL, NULL}};
    lua_callbacks(L)->useratom = atom_of;
    lua_pushvalue(L, LUA_GLOBALSINDEX);
    luaL_register(L, NULL, globals);
    luaL_newmetatable(L, "Point");
    luaL_register(L, NULL, metamethods);
    lua_setuserdatametatable(L, POINT_TAG);
    lua_registeruserdatadirectfieldget(L, POINT_TAG, "y", point_y);
    lua_newtable(L);
    luaL_register(L, NULL, bypassed);
    lua_setuserdatametatable(L, DIRECT_TAG);
    lua_registeruserdatadirectaccess(L, DIRECT_TAG, direct_get, NULL, direct_namecall);
    lua_pop(L, 1);
}

static void expect(lua_State* L, int status, int wanted)
{
    if (status != wanted)
    {
        fprintf(stderr, "status %d: %s\n", status, lua_tostring(L, -1));
        exit(1);
    }
}

/* Each driver does `count` operations with the case's chunk, which is at index 1. */

static void run_script(lua_State* L, int count)
{
    /* The reference's pcall is faster in a coroutine. */
    lua_State* thread = lua_newthread(L);
    lua_xpush(L, thread, 1);
    lua_pushinteger(thread, count);
    expect(thread, lua_resume(thread, L, 1), LUA_OK);
    lua_pop(L, 1);
}

static void call_script(lua_State* L, int count)
{
    lua_pushvalue(L, 1);
    lua_call(L, 0, 1);
    for (int i = 0; i < count; i++)
    {
        lua_pushvalue(L, 2);
        lua_pushnumber(L, i);
        lua_pushnumber(L, 1);
        expect(L, lua_pcall(L, 2, 1, 0), LUA_OK);
        expect(L, lua_tointeger(L, -1), i + 1);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

static void catch_error(lua_State* L, int count)
{
    for (int i = 0; i < count; i++)
    {
        lua_pushvalue(L, 1);
        expect(L, lua_pcall(L, 0, 0, 0), LUA_ERRRUN);
        lua_pop(L, 1);
    }
}

static void resume_script(lua_State* L, int count)
{
    lua_State* thread = lua_newthread(L);
    lua_xpush(L, thread, 1);
    for (int i = 0; i < count; i++)
    {
        lua_pushinteger(thread, i);
        expect(thread, lua_resume(thread, L, 1), LUA_YIELD);
        lua_pop(thread, 1);
    }
    lua_pop(L, 1);
}

static void build_record(lua_State* L, int count)
{
    static const char* const names[] = {"x", "y", "health", "speed"};
    for (int i = 0; i < count; i++)
    {
        lua_createtable(L, 0, 4);
        for (int field = 0; field < 4; field++)
        {
            lua_pushnumber(L, i);
            lua_setfield(L, -2, names[field]);
        }
        lua_pop(L, 1);
    }
}

static void build_list(lua_State* L, int count)
{
    for (int i = 0; i < count; i++)
    {
        lua_createtable(L, 16, 0);
        for (int key = 1; key <= 16; key++)
        {
            lua_pushnumber(L, key);
            lua_rawseti(L, -2, key);
        }
        lua_pop(L, 1);
    }
}

static void read_field(lua_State* L, int count)
{
    lua_pushvalue(L, 1);
    lua_call(L, 0, 1);
    for (int i = 0; i < count; i++)
    {
        lua_getfield(L, 2, "health");
        expect(L, lua_tointeger(L, -1), 100);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

static void create_state(lua_State* L, int count)
{
    (void)L;
    for (int i = 0; i < count; i++)
    {
        lua_State* created = new_state();
        luaL_sandbox(created);
        lua_close(created);
    }
}

static const struct Case
{
    const char* name;
    void (*drive)(lua_State* L, int count);
    int count;
    const char* source;
} cases[] = {
    {"script calls host", run_script, 1000000, "local sum = 0 for i = 1, ... do sum = add(sum, i) end"},
    {"host calls script", call_script, 1000000, "return function(a, b) return a + b end"},
    {"userdata __index", run_script, 1000000, "local p, sum = newpoint(), 0 for i = 1, ... do sum += p.x end"},
    {"userdata __newindex", run_script, 1000000, "local p = newpoint() for i = 1, ... do p.x = i end"},
    {"userdata direct field", run_script, 1000000, "local p, sum = newpoint(), 0 for i = 1, ... do sum += p.y end"},
    {"userdata method", run_script, 1000000, "local p = newpoint() for i = 1, ... do p:move(i) end"},
    {"direct access to a field", run_script, 1000000, "local p, sum = newdirect(), 0 for i = 1, ... do sum += p.x end"},
    {"direct access to a method", run_script, 1000000, "local p = newdirect() for i = 1, ... do p:move(i) end"},
    {"userdata creation", run_script, 500000, "for i = 1, ... do newpoint() end"},
    {"building a record of 4", build_record, 200000, ""},
    {"building a list of 16", build_list, 200000, ""},
    {"reading a field", read_field, 1000000, "return {x = 1, y = 2, health = 100}"},
    {"resuming", resume_script, 500000, "local value = ... while true do value = coroutine.yield(value) end"},
    {"script error caught by host", catch_error, 10000, "error('failed')"},
    {"host error caught by script", run_script, 10000, "for i = 1, ... do pcall(refuse) end"},
    {"creating a state", create_state, 300, ""},
};

static double best_time(const struct Case* timed)
{
    lua_State* L = new_state();
    add_host_functions(L);
    luaL_sandbox(L);
    luaL_sandboxthread(L);

    lua_CompileOptions options = {.optimizationLevel = 2, .debugLevel = 1, .typeInfoLevel = 1};
    size_t size = 0;
    char* bytecode = luau_compile(timed->source, strlen(timed->source), &options, &size);
    expect(L, luau_load(L, "=case", bytecode, size, 0), 0);
    free(bytecode);

    double best = 1e9;
    for (int sample = 0; sample < SAMPLES; sample++)
    {
        /* Processor time, which other programs disturb less. */
        const clock_t start = clock();
        timed->drive(L, timed->count);
        const double elapsed = (double)(clock() - start) / CLOCKS_PER_SEC;
        best = elapsed < best ? elapsed : best;
    }
    lua_close(L);
    return best * 1e9 / timed->count;
}

int main(int argc, char** argv)
{
    for (int i = 2; i < argc; i++)
        luau_setfflag(argv[i], 1);
    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
        if (argc < 2 || strstr(cases[i].name, argv[1]))
            printf("%s\t%f\n", cases[i].name, best_time(&cases[i]));
    return 0;
}
