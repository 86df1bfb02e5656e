/* Lends a script an array to change, and a constant to read. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lapix.h>
#include <lua.h>
#include <luacode.h>
#include <lualib.h>

static const char SCRIPT[] =
    "const samples: buffer, gain: buffer = ...\n"
    "buffer.writef32(samples, 4, buffer.readf32(samples, 4) * buffer.readf32(gain, 0))\n"
    "buffer.writef32(gain, 0, 11)";

static const float GAIN = 0.5f;

static void release(lua_State* L, void* data, size_t size, void* userdata) {
    (void)L, (void)userdata;
    printf("released %zu bytes\n", size);
    free(data);
}

int main(void) {
    luau_setfflag("LuwuExternallyManagedBuffers", 1);
    lua_State* L = luaL_newstate();
    luaL_openlibs(L);

    size_t size;
    char* bytecode = luau_compile(SCRIPT, strlen(SCRIPT), NULL, &size);
    int status = luau_load(L, "=mixer", bytecode, size, 0);
    free(bytecode);
    float* samples = calloc(4, sizeof *samples);
    if (status != LUA_OK || !samples) return 1;
    samples[1] = 3;

    lua_newexternalbuffer(L, 4 * sizeof *samples, samples, NULL, release, LUA_BHOST_MUTABLE);
    lua_newexternalbuffer(L, sizeof GAIN, (void*)&GAIN, NULL, NULL, LUA_BHOST_IMMUTABLE);
    /* The stack keeps the samples alive for as long as this function reads them. */
    lua_pushvalue(L, -2);
    lua_insert(L, 1);
    if (lua_pcall(L, 2, 0, 0) != LUA_OK) puts(lua_tostring(L, -1));
    printf("samples[1] is %g\n", samples[1]);

    lua_close(L);
    return 0;
}
