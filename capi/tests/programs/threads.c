/* Resuming, yielding, continuations and the interrupt. */

#include <pthread.h>

#include "check.h"

static void resuming(lua_State* L)
{
    lua_State* thread = spawn(L, "local a, b = ... local c = coroutine.yield(a + b, 'more') error(c)");
    CHECK(lua_costatus(L, thread) == LUA_COSUS && lua_status(thread) == LUA_OK);
    lua_pushinteger(thread, 1);
    lua_pushinteger(thread, 2);
    CHECK(lua_resume(thread, L, 2) == LUA_YIELD && lua_gettop(thread) == 2 && lua_tointeger(thread, 1) == 3);
    lua_pushliteral(thread, "stop");
    CHECK(lua_resume(thread, L, 1) == LUA_ERRRUN && lua_costatus(L, thread) == LUA_COERR);
    CHECK_TEXT(lua_tostring(thread, -1), "test:1: stop");
    CHECK_TEXT(lua_debugtrace(thread), "[C] function error\ntest:1\n");
    CHECK(lua_resume(thread, L, 0) == LUA_ERRRUN);
    CHECK_TEXT(lua_tostring(thread, -1), "cannot resume non-suspended coroutine");

    lua_resetthread(thread);
    CHECK(lua_isthreadreset(thread) && load_with(thread, "=test", "return pcall(coroutine.yield)", NULL) == 0);
    lua_setglobal(L, "thread");
    RUN(L, "assert(coroutine.resume(thread))");
    lua_pushliteral(thread, "thrown in");
    CHECK(lua_resumeerror(thread, L) == LUA_OK && lua_gettop(thread) == 2 && !lua_toboolean(thread, 1));
    CHECK_TEXT(lua_tostring(thread, 2), "thrown in");

    CHECK(load_with(L, "=test", "return coroutine.yield(1) + 1", NULL) == 0 && lua_resume(L, NULL, 0) == LUA_YIELD);
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(lua_resume(L, NULL, 1) == LUA_OK && lua_tointeger(L, -1) == 2);
    RUN(L, "assert(not coroutine.isyieldable())");
}

static int countdown_step(lua_State* L, int status)
{
    const int left = lua_tointeger(L, 1);
    CHECK(status == LUA_OK);
    lua_settop(L, 0);
    lua_pushinteger(L, left - 1);
    lua_pushinteger(L, left);
    return left == 0 ? 0 : lua_yield(L, 1);
}

static int countdown(lua_State* L)
{
    return countdown_step(L, LUA_OK);
}

static int wait_for(lua_State* L)
{
    return lua_yield(L, 1);
}

static int with_status(lua_State* L, int status)
{
    lua_pushinteger(L, status);
    return lua_gettop(L);
}

static int two_results(lua_State* L)
{
    return lua_callyieldable(L, lua_gettop(L) - 1, 2);
}

static int handled(lua_State* L)
{
    return lua_pcallyieldable(L, 0, LUA_MULTRET, lua_isnil(L, 1) ? 0 : 1);
}

static void continuations(lua_State* L)
{
    define(L, "countdown", countdown, countdown_step);
    define(L, "wait", wait_for, NULL);
    define(L, "two", two_results, with_status);
    define(L, "handled", handled, with_status);
    RUN(L, "local function show(...) local all = table.pack(...) for i = 1, all.n do all[i] = tostring(all[i]) end return table.concat(all, ' ') end\n"
           "local count = coroutine.wrap(countdown) assert(show(count(2), count(), count()) == '2 1')\n"
           "local echo = coroutine.wrap(wait) assert(show(echo('kept', 'shown')) == 'shown' and show(echo(1, 2)) == '1 2')\n"
           "local nested = coroutine.wrap(two) assert(nested(two, wait, 'out') == 'out' and show(nested('in')) == 'in nil 0')\n"
           "local failing = coroutine.wrap(handled) failing(string.upper, function() coroutine.yield() error('late', 0) end)\n"
           "assert(show(select(2, failing())) == 'LATE 2')\n"
           "assert(show(handled(nil, function() return 1, 2 end)) == 'nil 1 2 0')\n"
           "assert(show(handled(nil, 5)) == 'nil attempt to call a number value 2')");
}

static int call_on_main(lua_State* L)
{
    lua_State* main_thread = lua_mainthread(L);
    lua_xmove(L, main_thread, 1);
    lua_call(main_thread, 0, 1);
    lua_xmove(main_thread, L, 1);
    return 1;
}

static void calls_on_other_threads(lua_State* L)
{
    define(L, "onmain", call_on_main, NULL);
    RUN(L, "coroutine.wrap(function()\n"
           "assert(onmain(function() for i = 1, 100 do local _ = {} end return coroutine.running() == nil end))\n"
           "assert(select(2, pcall(onmain, function() error('there', 0) end)) == 'there')\n"
           "assert(coroutine.isyieldable()) end)()");
}

static char events[32];

static void note(char event)
{
    events[strlen(events)] = event;
}

static void on_thread(lua_State* parent, lua_State* thread)
{
    note(parent ? '+' : '-');
    if (parent)
        lua_setthreaddata(thread, events);
    CHECK(lua_getthreaddata(thread) == events);
}

static void before_resume(lua_State* L)
{
    note((char)('a' + lua_status(L)));
}

static void after_resume(lua_State* L)
{
    note((char)('0' + lua_status(L)));
}

static void thread_callbacks(lua_State* L)
{
    lua_Callbacks* callbacks = lua_callbacks(L);
    callbacks->userthread = on_thread;
    callbacks->preresume = before_resume;
    callbacks->postresume = after_resume;
    CHECK(lua_resume(spawn(L, "local f = coroutine.wrap(function() assert(coroutine.yield(1) == 2) end) assert(f() == 1) f(2) error()"), L, 0) == LUA_ERRRUN);
    lua_settop(L, 0);
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK_TEXT(events, "+a+a1b02--");
}

static void time_out(lua_State* L, int gc)
{
    if (gc < 0)
        luaL_error(L, "timeout");
}

static void* set_interrupt(void* callbacks)
{
    ((lua_Callbacks*)callbacks)->interrupt = time_out;
    return NULL;
}

static int interrupts_to_ignore;

static void time_out_later(lua_State* L, int gc)
{
    if (interrupts_to_ignore-- <= 0)
        time_out(L, gc);
}

static void interrupts_that_fail(lua_State* L)
{
    static const char* const endless[] = {
        "while true do end",
        "while true do pcall(function() repeat until false end) end",
        "local function f(n) return n < 2 or f(n - 1) and f(n - 2) end f(100)",
        "string.find(string.rep('x', 100), string.rep('x?', 100) .. string.rep('x', 100))",
    };
    for (size_t i = 0; i < sizeof(endless) / sizeof(*endless); i++)
    {
        interrupts_to_ignore = 50;
        lua_callbacks(L)->interrupt = time_out_later;
        CHECK(attempt(L, endless[i]) == LUA_ERRRUN && strstr(lua_tostring(L, -1), "timeout"));
    }

    pthread_t watchdog;
    lua_callbacks(L)->interrupt = NULL;
    CHECK(pthread_create(&watchdog, NULL, set_interrupt, lua_callbacks(L)) == 0);
    CHECK(attempt(L, endless[0]) == LUA_ERRRUN && pthread_join(watchdog, NULL) == 0);
}

static void give_way(lua_State* L, int gc)
{
    if (gc < 0 && lua_isyieldable(L))
        lua_yield(L, 0);
}

static void interrupts_that_yield(lua_State* L)
{
    lua_State* thread = spawn(L, "local function pair(x) return x, x * 2 end local sum = 0\n"
                                 "for i = 1, 50 do sum += i * 0.5 + math.max(pair(i)) + #string.format('%d', 1) end return sum");
    lua_callbacks(L)->interrupt = give_way;
    int slices = 0, status;
    for (; (status = lua_resume(thread, L, 0)) == LUA_YIELD; slices++)
        RUN(L, "local other = os.clock() * 3");
    /* Machine code has fewer safepoints, and goes past one more when it is resumed. */
    CHECK(status == LUA_OK && slices >= (luau_codegen_isenabled(L) ? 10 : 50) && lua_tonumber(thread, 1) == 1275 * 2.5 + 50);
}

TESTS(resuming, continuations, calls_on_other_threads, thread_callbacks, interrupts_that_fail, interrupts_that_yield)
