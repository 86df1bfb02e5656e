/* `require`, over a tree in memory. */

#include "Luau/Require.h"
#include "check.h"

static const struct Node
{
    const char *path, *source, *configuration;
} nodes[] = {
    {"", NULL, "{\"aliases\": {\"lib\": \"./shared\"}}"},
    {"/game", NULL, NULL},
    {"/game/main", "", NULL},
    {"/game/slow", "", NULL},
    {"/game/player", "runs = (runs or 0) + 1 return {speed = require('@lib/constants').speed}", NULL},
    {"/shared", NULL, NULL},
    {"/shared/constants", "return {speed = 7}", NULL},
};

typedef const struct Node* Position;

static luarequire_NavigateResult move(void* position, const char* path, size_t length)
{
    for (size_t i = 0; i < sizeof(nodes) / sizeof(*nodes); i++)
        if (strlen(nodes[i].path) == length && strncmp(nodes[i].path, path, length) == 0)
            return *(Position*)position = &nodes[i], NAVIGATE_SUCCESS;
    return NAVIGATE_NOT_FOUND;
}

static bool is_allowed(lua_State* L, void* position, const char* chunk)
{
    (void)L, (void)position;
    return chunk[0] == '/';
}

static luarequire_NavigateResult jump(lua_State* L, void* position, const char* path)
{
    (void)L;
    return move(position, path, strlen(path));
}

static luarequire_NavigateResult to_parent(lua_State* L, void* position)
{
    const char *path = (*(Position*)position)->path, *last = strrchr(path, '/');
    (void)L;
    return last ? move(position, path, last - path) : NAVIGATE_NOT_FOUND;
}

static luarequire_NavigateResult to_child(lua_State* L, void* position, const char* name)
{
    char path[64];
    if (strcmp(name, "secret") == 0)
        luaL_error(L, "forbidden");
    return move(position, path, snprintf(path, sizeof(path), "%s/%s", (*(Position*)position)->path, name));
}

static bool is_present(lua_State* L, void* position)
{
    (void)L;
    return (*(Position*)position)->source;
}

static luarequire_WriteResult write_text(const char* text, char* buffer, size_t room, size_t* size)
{
    *size = strlen(text);
    return *size > room ? WRITE_BUFFER_TOO_SMALL : (memcpy(buffer, text, *size), WRITE_SUCCESS);
}

static luarequire_WriteResult get_path(lua_State* L, void* position, char* buffer, size_t room, size_t* size)
{
    (void)L;
    return write_text((*(Position*)position)->path, buffer, room, size);
}

static luarequire_ConfigStatus get_status(lua_State* L, void* position)
{
    (void)L;
    return (*(Position*)position)->configuration ? CONFIG_PRESENT_JSON : CONFIG_ABSENT;
}

static luarequire_WriteResult get_configuration(lua_State* L, void* position, char* buffer, size_t room, size_t* size)
{
    (void)L;
    return write_text((*(Position*)position)->configuration, buffer, room, size);
}

static int load(lua_State* L, void* position, const char* path, const char* chunk, const char* name)
{
    (void)path;
    if (strcmp(name, "/game/slow") == 0)
        return -1;
    CHECK(load_with(L, chunk, (*(Position*)position)->source, NULL) == 0);
    lua_call(L, 0, 1);
    return 1;
}

static void configure(luarequire_Configuration* configuration)
{
    *configuration = (luarequire_Configuration){
        is_allowed, jump, jump, NULL, NULL, to_parent, to_child, is_present, get_path, get_path, get_path, get_status, NULL, get_configuration, NULL, load};
}

static void requiring(lua_State* L)
{
    Position position = NULL;
    luaopen_require(L, configure, &position);
    luarequire_pushproxyrequire(L, configure, &position);
    lua_setglobal(L, "proxy");
    define(L, "register", luarequire_registermodule, NULL);
    define(L, "forget", luarequire_clearcacheentry, NULL);
    define(L, "forgetall", luarequire_clearcache, NULL);

    RUN(L, "function get(path) return proxy(path, '/game/main') end\n"
           "assert(get('./player').speed == 7 and get('../game/player') == get('./player') and runs == 1)\n"
           "forget('/game/player') get('./player') forgetall() get('./player') assert(runs == 3)\n"
           "register('@Engine', 'built in') assert(get('@engine') == 'built in')\n"
           "local waiting = coroutine.wrap(get) waiting('./slow') assert(waiting('ready') == 'ready' and get('./slow') == 'ready')");
    FAILS(L, "require('./player')", "require is not supported in this context");
    FAILS(L, "get('./missing')", "error requiring module \"./missing\": could not resolve child component \"missing\"");
    FAILS(L, "get('@lib')", "no module present at resolved path");
    FAILS(L, "get('./secret')", "test:1: forbidden");
}

TESTS(requiring)
