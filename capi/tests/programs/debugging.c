/* Breakpoints, stepping, variables and coverage. */

#include "check.h"

static lua_State* spawn_for_debugging(lua_State* L, const char* source)
{
    lua_CompileOptions options = {.optimizationLevel = 1, .debugLevel = 2};
    lua_State* thread = lua_newthread(L);
    CHECK(load_with(thread, "@game.luwu", source, &options) == 0);
    return thread;
}

static int stops;

/* It is called again when the thread resumes, and then lets it pass. */
static void break_once(lua_State* L, lua_Debug* record)
{
    CHECK(lua_atbreakpoint(L) && record->currentline > 0);
    if (stops++ % 2 == 0)
        lua_break(L);
}

static void evaluate(lua_State* L, lua_Debug* record)
{
    CHECK(record->currentline == 4 && lua_gettop(L) == 0);
    RUN(L, "return 6 * 7");
    *(int*)record->userdata = lua_tointeger(L, -1);
}

static void variables_at_a_breakpoint(lua_State* L)
{
    lua_State* thread = spawn_for_debugging(L, "local scale = tonumber('2')\n"
                                               "local function area(width, ...)\n"
                                               "  local height = width + 1\n"
                                               "  return height * width * scale\n"
                                               "end\n\n"
                                               "return area(3, 'extra')");
    lua_callbacks(L)->debugbreak = break_once;
    CHECK(lua_breakpoint(thread, 1, 6, 1) == 7 && lua_breakpoint(thread, 1, 7, 0) == 7 && lua_breakpoint(thread, 1, 8, 1) == -1);
    CHECK(lua_breakpoint(thread, 1, 4, 1) == 4 && lua_resume(thread, L, 0) == LUA_BREAK && lua_stackdepth(thread) == 2);

    lua_Debug record;
    CHECK(lua_getinfo(thread, 0, "nsluaf", &record) && record.currentline == 4 && record.linedefined == 2);
    CHECK(record.nparams == 1 && record.isvararg && record.nupvals == 1 && !lua_getinfo(thread, 2, "l", &record));
    CHECK_TEXT(record.name, "area");
    CHECK_TEXT(record.short_src, "game.luwu");
    CHECK_TEXT(lua_getlocal(thread, 0, 2), "height");
    CHECK(lua_tointeger(thread, -1) == 4 && !lua_getlocal(thread, 0, 3) && !lua_getargument(thread, 0, 3) && lua_getargument(thread, 0, 2));
    CHECK_TEXT(lua_tostring(thread, -1), "extra");

    int answer = 0;
    lua_callhook(thread, evaluate, &answer);
    lua_pushinteger(thread, answer);
    CHECK_TEXT(lua_setlocal(thread, 0, 2), "height");
    lua_pushinteger(thread, 10);
    CHECK_TEXT(lua_setupvalue(thread, 1, 1), "scale");
    CHECK(lua_resume(thread, L, 0) == LUA_OK && lua_tointeger(thread, -1) == 42 * 3 * 10);
}

static void count_stop(lua_State* L, lua_Debug* record)
{
    (void)L, (void)record;
    stops++;
}

static int break_here(lua_State* L)
{
    lua_Debug record;
    lua_getinfo(L, 1, "f", &record);
    lua_breakpoint(L, -1, luaL_checkinteger(L, 1), lua_toboolean(L, 2));
    return 0;
}

static void breakpoints_in_code_that_is_running(lua_State* L)
{
    stops = 0;
    lua_callbacks(L)->debugbreak = count_stop;
    define(L, "breakpoint", break_here, NULL);
    /* The lines start with instructions that replace their own handlers, or are in a chain. */
    RUN(L, "local sum, objects = 0, {{x = 1}, {y = 1, x = 1}, vector.one}\n"
           "for i = 1, 30 do if i == 2 or i == 21 then for line = 4, 6 do breakpoint(line, i == 2) end end\n"
           "  local object = objects[i % 3 + 1] local copy = i\n"
           "  local other = copy copy = 0\n"
           "  local x = object.x\n"
           "  sum += math.abs(x) + other\n"
           "end assert(sum == 30 + 465)");
    CHECK(stops == 3 * 19);
}

static lua_State* broken;

static void child_broke(lua_State* L, lua_Debug* record)
{
    (void)L;
    broken = record->userdata;
}

static void a_break_reaches_the_host(lua_State* L)
{
    stops = 0;
    lua_callbacks(L)->debugbreak = break_once;
    lua_callbacks(L)->debuginterrupt = child_broke;
    lua_State* thread = spawn_for_debugging(L, "return coroutine.wrap(function(x)\nreturn x + 1 end)(1) * 10");
    CHECK(lua_breakpoint(thread, 1, 2, 1) == 2);
    lua_State* parent = spawn(L, "return coroutine.resume(...)");
    lua_xpush(L, parent, 1);
    /* Both functions have code on that line, and the outer one gets there first. */
    CHECK(lua_resume(parent, L, 1) == LUA_BREAK && broken == thread);
    CHECK(lua_resume(thread, L, 0) == LUA_BREAK && broken != thread && lua_resume(broken, L, 0) == LUA_OK);
    CHECK(lua_resume(thread, L, 0) == LUA_OK);
    CHECK(lua_resume(parent, L, 0) == LUA_OK && lua_toboolean(parent, 1) && lua_tointeger(parent, 2) == 20);
}

static char lines[32];

static void note_line(lua_State* L, lua_Debug* record)
{
    const size_t length = strlen(lines);
    (void)L;
    if (length == 0 || lines[length - 1] != '0' + record->currentline)
        lines[length] = (char)('0' + record->currentline);
}

static void stepping(lua_State* L)
{
    lua_callbacks(L)->debugstep = note_line;
    lua_State* thread = spawn_for_debugging(L, "local function f(x)\nreturn x end\nlocal a = f(1)\ncoroutine.yield()\nf(a)");
    lua_singlestep(thread, 1);
    RUN(L, "local not_stepped = os.clock()");
    CHECK(lua_resume(thread, L, 0) == LUA_YIELD);
    lua_singlestep(thread, 0);
    CHECK(lua_resume(thread, L, 0) == LUA_OK);
    CHECK_TEXT(lines, "1324");
}

static void on_protected_error(lua_State* L)
{
    CHECK_TEXT(lua_tostring(L, -1), "caught");
    lua_break(L);
}

static void stopping_at_a_caught_error(lua_State* L)
{
    lua_callbacks(L)->debugprotectederror = on_protected_error;
    lua_State* thread = spawn(L, "return pcall(function() error('caught', 0) end)");
    CHECK(lua_resume(thread, L, 0) == LUA_BREAK && lua_stackdepth(thread) == 4 && lua_resume(thread, L, 0) == LUA_OK);
    CHECK_TEXT(lua_tostring(thread, 2), "caught");
}

static void report(void* text, const char* function, int line, int depth, const int* hits, size_t size)
{
    sprintf(strchr(text, 0), "[%s %d %d]", function ? function : "main", line, depth);
    for (size_t i = 0; i < size; i++)
        if (hits[i] >= 0)
            sprintf(strchr(text, 0), " %zu:%d", i, hits[i]);
}

static void coverage(lua_State* L)
{
    lua_CompileOptions options = {.optimizationLevel = 1, .debugLevel = 1, .coverageLevel = 1};
    CHECK(load_with(L, "=test", "function unused()\nreturn 1 end\nfor i = 1, 3 do\nx = i end", &options) == 0);
    lua_pushvalue(L, 1);
    lua_call(L, 0, 0);
    char text[200] = "";
    lua_getcoverage(L, 1, text, report);
    CHECK_TEXT(text, "[main 1 0] 1:1 3:1 4:3[unused 1 1] 2:0");
}

TESTS(variables_at_a_breakpoint, breakpoints_in_code_that_is_running, a_break_reaches_the_host, stepping, stopping_at_a_caught_error, coverage)
