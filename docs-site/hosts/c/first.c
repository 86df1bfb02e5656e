/* Gives a script a C function, and runs it in a sandbox. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lua.h>
#include <luacode.h>
#include <lualib.h>

static int average(lua_State* L) {
    lua_pushnumber(L, (luaL_checknumber(L, 1) + luaL_checknumber(L, 2)) / 2);
    return 1;
}

static void run(lua_State* L, const char* source) {
    /* A thread with globals of its own, so that scripts cannot change each other's. */
    lua_State* thread = lua_newthread(L);
    luaL_sandboxthread(thread);

    size_t size;
    char* bytecode = luau_compile(source, strlen(source), NULL, &size);
    int status = luau_load(thread, "=script", bytecode, size, 0);
    free(bytecode);

    if (status == LUA_OK) status = lua_pcall(thread, 0, 1, 0);
    printf("%s: %s\n", status == LUA_OK ? "result" : "error", luaL_tolstring(thread, -1, NULL));
    lua_pop(L, 1);
}

int main(void) {
    lua_State* L = luaL_newstate();
    luaL_openlibs(L);
    lua_pushcfunction(L, average, "average");
    lua_setglobal(L, "average");
    luaL_sandbox(L);

    run(L, "return average(3, 8)");
    run(L, "return average(3)");
    run(L, "return average(");
    lua_close(L);
    return 0;
}
