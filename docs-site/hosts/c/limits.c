/* Stops a script that takes too long or too much memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <lapix.h>
#include <lua.h>
#include <luacode.h>
#include <lualib.h>

static clock_t deadline;

static void interrupt(lua_State* L, int collector_state) {
    if (collector_state < 0 && clock() > deadline) luaL_error(L, "out of time");
}

static void run(lua_State* L, const char* source) {
    size_t size;
    char* bytecode = luau_compile(source, strlen(source), NULL, &size);
    deadline = clock() + CLOCKS_PER_SEC / 10;
    if (luau_load(L, "=script", bytecode, size, 0) == LUA_OK) lua_pcall(L, 0, 1, 0);
    free(bytecode);
    puts(luaL_tolstring(L, -1, NULL));
    lua_settop(L, 0);
}

int main(void) {
    lua_State* L = luaL_newstate();
    luaL_openlibs(L);
    lua_setmemorylimit(L, 16 << 20);
    lua_callbacks(L)->interrupt = interrupt;

    run(L, "while true do end");
    run(L, "return string.rep('x', 1e9)");
    run(L, "return 'still working'");
    lua_close(L);
    return 0;
}
