/* The allocator, the memory limit, categories and control of the collector. */

#include "check.h"

typedef struct Budget
{
    size_t used;
    int requests_left; /* negative for any number */
} Budget;

static void* allocate(void* context, void* block, size_t old_size, size_t size)
{
    Budget* budget = context;
    if (size == 0)
    {
        budget->used -= old_size;
        free(block);
        return NULL;
    }
    if (budget->requests_left == 0)
        return NULL;
    budget->requests_left--;
    budget->used += size - old_size;
    return realloc(block, size);
}

static int work(lua_State* L)
{
    luaL_openlibs(L);
    if (attempt(L, "local t = {} for i = 1, 300 do t[i] = string.rep('x', i * 20) t['k' .. i] = i end "
                   "local function deep(n) return n > 0 and deep(n - 1) end deep(300) buffer.create(1e5)") != LUA_OK)
        lua_error(L);
    return 0;
}

static void each_allocation_can_fail(lua_State* unused)
{
    (void)unused;
    for (int allowed = 0, status = LUA_ERRMEM; status != LUA_OK; allowed += 1 + allowed / 8)
    {
        Budget budget = {0, allowed};
        lua_State* L = lua_newstatewithflags(allocate, &budget, "DebugGcStress=false");
        if (L)
        {
            status = lua_cpcall(L, work, NULL);
            if (status != LUA_OK)
                CHECK_TEXT(lua_tostring(L, -1), "not enough memory");
            budget.requests_left = -1;
            CHECK(lua_getallocf(L, NULL) == allocate && lua_cpcall(L, work, NULL) == LUA_OK);
            lua_close(L);
        }
        CHECK(budget.used == 0);
    }
}

static int has_refused;

static void* refuse_large(void* context, void* block, size_t old_size, size_t size)
{
    has_refused = size > 1000000;
    return has_refused ? NULL : allocate(context, block, old_size, size);
}

static int blame(lua_State* L)
{
    lua_pushstring(L, has_refused ? "memory" : "script");
    return 1;
}

static void a_handler_can_ask_the_allocator_what_failed(lua_State* unused)
{
    (void)unused;
    Budget budget = {0, -1};
    lua_State* L = lua_newstate(refuse_large, &budget);
    luaL_openlibs(L);
    lua_pushcfunction(L, blame, "blame");
    CHECK(load_with(L, "=test", "buffer.create(2e6)", NULL) == 0 && lua_pcall(L, 0, 0, 1) == LUA_ERRMEM);
    CHECK_TEXT(lua_tostring(L, -1), "memory");
    CHECK(load_with(L, "=test", "pcall(buffer.create, 2e6) error(true)", NULL) == 0 && lua_pcall(L, 0, 0, 1) == LUA_ERRRUN);
    CHECK_TEXT(lua_tostring(L, -1), "script");
    lua_close(L);
}

static void the_limit_collects_before_it_refuses(lua_State* unused)
{
    static const char* const wasteful[] = {
        "for i = 1, 20 do local _ = buffer.create(600000) end",
        "for i = 1, 20 do pcall(table.create, 40000, true) assert(pcall(table.create, 40000, true)) end",
        "local part = string.rep('x', 200000) for i = 1, 20 do local _ = #(i .. part .. part) end",
        "local parts = table.create(4, string.rep('x', 120000)) for i = 1, 20 do table.concat(parts) end",
        "for i = 1, 5 do local t = {} for j = 1, 30000 do t[j] = true end end",
        "for i = 1, 50000 do local _ = {i} end",
    };
    static const char* const greedy[] = {
        "buffer.create(2e6)",
        "local list while true do list = {list} end",
        "local t = {} while true do table.insert(t, true) end",
        "local s = 'x' while true do s ..= s end",
        "table.concat(table.create(100, string.rep('x', 100000)))",
    };
    (void)unused;
    lua_State* L = lua_newstatewithflags(NULL, NULL, "DebugGcStress=false");
    luaL_openlibs(L);
    CHECK(lua_setmemorylimit(L, 1 << 20) == 0);
    for (size_t i = 0; i < sizeof(greedy) / sizeof(*greedy); i++, lua_pop(L, 1))
        CHECK(attempt(L, greedy[i]) == LUA_ERRMEM);
    for (size_t i = 0; i < sizeof(wasteful) / sizeof(*wasteful); i++)
        RUN(L, wasteful[i]);
    for (int i = 0; i < 10; i++, lua_pop(L, 1))
        lua_newuserdata(L, 600000);
    lua_close(L);
}

static size_t announced;

static void on_allocate(lua_State* L, size_t old_size, size_t size)
{
    (void)L;
    announced += size - old_size;
}

static const char* category_name(lua_State* L, uint8_t category)
{
    (void)L;
    return category == 7 ? "plugin" : "main";
}

static void categories(lua_State* L)
{
    lua_callbacks(L)->onallocate = on_allocate;
    lua_State* plugin = spawn(L, "kept = {buffer.create(50000)} for i = 2, 100 do kept[i] = {} coroutine.yield() end");
    lua_setmemcat(plugin, 7);
    while (lua_resume(plugin, L, 0) == LUA_YIELD)
        lua_createtable(L, 10, 0);
    lua_settop(L, 0);
    lua_gc(L, LUA_GCCOLLECT, 0);
    const size_t used = lua_totalbytes(L, 7);
    /* The first code to be compiled also makes every string of one byte. */
    const size_t characters = luau_codegen_isenabled(L) ? 256 * 32 : 0;
    CHECK(used > 50000 + 99 * 48 && used < 62000 + characters && announced > used && used + lua_totalbytes(L, 0) == lua_totalbytes(L, -1));
    CHECK(lua_totalbytes(L, -1) == (size_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024 + lua_gc(L, LUA_GCCOUNTB, 0));

    static char dump[1 << 20];
    FILE* file = tmpfile();
    lua_memorydump(L, file, category_name);
    rewind(file);
    CHECK(fread(dump, 1, sizeof(dump) - 1, file) > 0 && strstr(dump, "\"7\":{\"name\":\"plugin\"") && strstr(dump, "\"data\":\"kept\""));
    fclose(file);

    RUN(L, "kept = nil");
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(lua_totalbytes(L, 7) < 1000 + characters);
}

static void stopping_and_stepping(lua_State* L)
{
    lua_gc(L, LUA_GCSTOP, 0);
    RUN(L, "for i = 1, 30 do buffer.create(100000) end");
    CHECK(!lua_gc(L, LUA_GCISRUNNING, 0) && lua_gc(L, LUA_GCCOUNT, 0) > 2900);
    for (int cycle = 0; cycle < 2; cycle++)
        while (!lua_gc(L, LUA_GCSTEP, 1))
            CHECK(!lua_gc(L, LUA_GCISPAUSED, 0));
    CHECK(lua_gc(L, LUA_GCCOUNT, 0) < 200 && lua_gc(L, LUA_GCSETGOAL, 150) == 200 && lua_gc(L, LUA_GCSETGOAL, 200) == 150);
}

TESTS(each_allocation_can_fail, a_handler_can_ask_the_allocator_what_failed,
    the_limit_collects_before_it_refuses, categories, stopping_and_stepping)
