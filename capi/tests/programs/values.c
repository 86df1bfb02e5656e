/* The stack, plain values, strings and tables. */

#include "check.h"

static const char* joined(lua_State* L)
{
    const int count = lua_gettop(L);
    for (int i = 1; i <= count; i++)
        luaL_tolstring(L, i, NULL);
    lua_concat(L, count);
    static char text[64];
    snprintf(text, sizeof(text), "%s", lua_tostring(L, -1));
    lua_pop(L, 1);
    return text;
}

static void moving_values(lua_State* L)
{
    for (int i = 1; i <= 4; i++)
        lua_pushinteger(L, i);
    lua_insert(L, 2);
    CHECK_TEXT(joined(L), "1423");
    lua_remove(L, -2);
    lua_pushvalue(L, 1);
    lua_replace(L, 2);
    lua_settop(L, 4);
    CHECK_TEXT(joined(L), "113nil");
    CHECK(lua_absindex(L, -1) == 4 && lua_isnone(L, 5) && lua_isnil(L, 4));

    for (int i = 0; i < 5000; i++)
        lua_pushinteger(L, i);
    CHECK(lua_tointeger(L, 4000) == 3995);
    CHECK(!lua_checkstack(L, LUAI_MAXCSTACK));
}

static void every_type(lua_State* L)
{
    static const char* const names[] = {
        "nil", "boolean", "userdata", "number", "integer", "vector", "none", "string", "table", "function", "userdata", "thread", "buffer"};
    lua_pushnil(L);
    lua_pushboolean(L, 7);
    lua_pushlightuserdata(L, L);
    lua_pushnumber(L, -2.5);
    lua_pushinteger64(L, INT64_MIN);
    lua_pushvector(L, 1, 2, 3);
    lua_pushsymnone(L);
    RUN(L, "return '0x10', {}, print, newproxy(), coroutine.create(print), buffer.create(3)");
    for (int type = LUA_TNIL; type <= LUA_TBUFFER; type++)
    {
        CHECK(lua_type(L, type + 1) == type);
        CHECK_TEXT(lua_typename(L, type), names[type]);
        CHECK_TEXT(luaL_typename(L, type + 1), names[type]);
        CHECK(lua_toboolean(L, type + 1) == (type != LUA_TNIL && type != LUA_TSYMNONE));
    }
    int is_number = 1;
    CHECK(lua_tonumberx(L, 5, &is_number) == 0 && !is_number);
    CHECK(lua_tointeger(L, 4) == -2 && lua_tounsigned(L, 4) == 0u - 2 && lua_tonumber(L, 8) == 16);
    CHECK(lua_tointeger64(L, 5, NULL) == INT64_MIN && lua_tovector(L, 6)[0] == 1 && lua_tovector(L, 6)[2] == 3);
    CHECK(lua_objlen(L, 13) == 3 && !lua_tovector(L, 4) && !lua_tostring(L, 2));
    CHECK_TEXT(lua_tostring(L, 4), "-2.5");
    CHECK(lua_type(L, 4) == LUA_TSTRING);
}

static void shown_strings_keep_their_end(lua_State* L)
{
    RUN(L, "s = string.rep('a', 200) for i = 1, 4 do earlier = s s ..= 'b' end return earlier, s");
    const char *earlier = lua_tostring(L, 1), *latest = lua_tostring(L, 2);
    RUN(L, "for i = 1, 4 do s ..= 'c' end");
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(strlen(earlier) == 203 && strlen(latest) == 204 && earlier == lua_tostring(L, 1));
}

static void building_strings(lua_State* L)
{
    CHECK(strlen(lua_pushfstring(L, "%900d|%s", 1, "end")) == 904 && lua_gettop(L) == 1);
    luaL_Strbuf text;
    luaL_buffinit(L, &text);
    for (int i = 0; i < 300; i++)
    {
        lua_pushinteger(L, i % 10);
        luaL_addvalue(&text);
        luaL_addchar(&text, '-');
        luaL_addstring(&text, "ab");
    }
    luaL_addvalueany(&text, 1);
    *luaL_prepbuffsize(&text, 1) = '!';
    luaL_pushresultsize(&text, 1);
    CHECK(lua_gettop(L) == 2 && lua_objlen(L, 2) == 1200 + 904 + 1);
    CHECK(strncmp(lua_tostring(L, 2) + 1192, "8-ab9-ab ", 9) == 0);
    CHECK_TEXT(lua_tostring(L, 2) + 2100, "|end!");

    RUN(L, "return 'a', 1, setmetatable({}, {__concat = function(_, right) return `<{right}>` end}), 'b', 'c'");
    lua_concat(L, 5);
    CHECK_TEXT(lua_tostring(L, -1), "a1<bc>");
}

static void tables(lua_State* L)
{
    lua_newtable(L);
    lua_pushinteger(L, 30);
    lua_setfield(L, 1, "z");
    lua_pushinteger(L, 40);
    lua_rawsetp(L, 1, L);
    lua_pushinteger(L, 20);
    lua_rawseti(L, 1, 1);
    int wanted = 20;
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1), wanted += 10)
        CHECK(lua_tointeger(L, -1) == wanted);
    for (int at = 0; (at = lua_rawiter(L, 1, at)) >= 0; lua_pop(L, 2))
        wanted -= 10;
    CHECK(wanted == 20 && lua_rawgetp(L, 1, L) == LUA_TNUMBER && lua_rawgetptagged(L, 1, L, 1) == LUA_TNIL);

    lua_clonetable(L, 1);
    lua_cleartable(L, 1);
    CHECK(lua_objlen(L, 1) == 0 && lua_objlen(L, -1) == 1);
    lua_setreadonly(L, -1, 1);
    lua_setglobal(L, "frozen");
    FAILS(L, "frozen.z = 1", "test:1: attempt to modify a readonly table");

    lua_settop(L, 0);
    RUN(L, "return setmetatable({}, {__index = function(_, k) return k .. '?' end, __newindex = function(_, k, v) seen = k .. v end})");
    CHECK(lua_getfield(L, 1, "who") == LUA_TSTRING && lua_rawgetfield(L, 1, "who") == LUA_TNIL);
    lua_pushvalue(L, 2);
    lua_setfield(L, 1, "key");
    lua_getglobal(L, "seen");
    CHECK_TEXT(lua_tostring(L, -1), "keywho?");

    CHECK(!luaL_findtable(L, LUA_GLOBALSINDEX, "a.b", 0) && lua_gettop(L) == 5);
    CHECK_TEXT(luaL_findtable(L, LUA_GLOBALSINDEX, "math.pi.digits", 0), "pi.digits");
    CHECK(lua_gettop(L) == 5);
    RUN(L, "assert(type(a.b) == 'table')");
}

static void flags(lua_State* L)
{
    CHECK(luau_setfflag("LuauAutoStack", 0) && luau_getfflag("LuauAutoStack") == 1);
    CHECK(!luau_setfflag("Nonsense", 1) && luau_getfflag("Nonsense") == -1 && !luau_setfflagpreset("nonsense"));
    CHECK(luau_setfflag("LuauBufferMemcmp", 1) && luau_getfflag("LuwuBufferMemcmp") == 1 && !lua_getfflag(L, "LuwuBufferMemcmp"));
    CHECK_TEXT(luau_listfflag(0, NULL), "LuauIntegerType2");
    CHECK(!luau_listfflag(1000, NULL) && !lua_newstatewithflags(NULL, NULL, "Nonsense"));

    static const char source[] = "return (function(x = 4) return x end)()";
    size_t size = 0;
    char* bytecode = luau_compilewithflags(source, strlen(source), NULL, "LuwuDefaultArguments", &size);
    lua_State* own = lua_newstatewithflags(NULL, NULL, "LuwuDefaultArguments");
    CHECK(luau_load(own, "=test", bytecode, size, 0) == 0 && lua_pcall(own, 0, 1, 0) == LUA_OK && lua_tointeger(own, 1) == 4);
    CHECK(attempt(L, source) == LUA_ERRSYNTAX && strstr(lua_tostring(L, -1), "LuwuDefaultArguments"));
    CHECK(luau_load(L, "=cut", bytecode, size - 1, 0) == 1 && strncmp(lua_tostring(L, -1), "cut: ", 5) == 0);
    free(bytecode);
    lua_close(own);
}

static void member(const char* library, const char* name, lua_CompileConstant* constant)
{
    if (strcmp(library, "Game") == 0 && strcmp(name, "title") == 0)
        luau_set_compile_constant_string(constant, "Luwu", 4);
}

static void compile_options(lua_State* L)
{
    static const char* const libraries[] = {"Game", NULL};
    lua_CompileOptions options = {
        .optimizationLevel = 2, .vectorLib = "V", .vectorCtor = "new", .librariesWithKnownMembers = libraries, .libraryMemberConstantCb = member};
    CHECK(load_with(L, "=test", "return Game.title, V.new(1, 2, 3)", &options) == 0 && lua_pcall(L, 0, 2, 0) == LUA_OK);
    CHECK_TEXT(joined(L), "Luwu1, 2, 3");
}

TESTS(moving_values, every_type, shown_strings_keep_their_end, building_strings, tables, flags, compile_options)
