/* `require`, over a tree of modules that the host describes.
 *
 * A path starts with ./ or ../, with @self, or with an alias from a configuration. The library follows it by moving a
 * position that the host keeps: first to the module that asked, and then up and down. Any node may be a module, have
 * children, or both. A configuration applies to the nodes below the one that has it. Results are cached by key. */
#ifndef LUWU_REQUIRE_H
#define LUWU_REQUIRE_H

#include <stdbool.h>
#include <stddef.h>

#include "../lua.h"

LUWU_BEGIN_C

typedef enum luarequire_NavigateResult
{
    NAVIGATE_SUCCESS,
    NAVIGATE_AMBIGUOUS,
    NAVIGATE_NOT_FOUND
} luarequire_NavigateResult;

/* A callback that writes text sets size_out to its length, or if the buffer is too small, to the size that it needs. */
typedef enum luarequire_WriteResult
{
    WRITE_SUCCESS,
    WRITE_BUFFER_TOO_SMALL,
    WRITE_FAILURE
} luarequire_WriteResult;

typedef enum luarequire_ConfigStatus
{
    CONFIG_ABSENT,
    CONFIG_AMBIGUOUS,
    CONFIG_PRESENT_JSON, /* as in a .luaurc */
    CONFIG_PRESENT_LUAU  /* as in a .config.luau */
} luarequire_ConfigStatus;

/* Every callback is needed unless it says otherwise. Any of them may raise an error. */
typedef struct luarequire_Configuration
{
    bool (*is_require_allowed)(lua_State* L, void* ctx, const char* requirer_chunkname);

    /* Moves to the module with this chunk name. */
    luarequire_NavigateResult (*reset)(lua_State* L, void* ctx, const char* requirer_chunkname);
    /* Moves to an alias's path that is neither relative nor another alias. */
    luarequire_NavigateResult (*jump_to_alias)(lua_State* L, void* ctx, const char* path);
    /* Optional. They move to an alias of the host's, before any configuration is read and after all have been. */
    luarequire_NavigateResult (*to_alias_override)(lua_State* L, void* ctx, const char* alias_unprefixed);
    luarequire_NavigateResult (*to_alias_fallback)(lua_State* L, void* ctx, const char* alias_unprefixed);
    luarequire_NavigateResult (*to_parent)(lua_State* L, void* ctx);
    luarequire_NavigateResult (*to_child)(lua_State* L, void* ctx, const char* name);

    bool (*is_module_present)(lua_State* L, void* ctx);
    /* The module's names: for its chunk, for `load`, and one that no other module has. */
    luarequire_WriteResult (*get_chunkname)(lua_State* L, void* ctx, char* buffer, size_t buffer_size, size_t* size_out);
    luarequire_WriteResult (*get_loadname)(lua_State* L, void* ctx, char* buffer, size_t buffer_size, size_t* size_out);
    luarequire_WriteResult (*get_cache_key)(lua_State* L, void* ctx, char* buffer, size_t buffer_size, size_t* size_out);

    luarequire_ConfigStatus (*get_config_status)(lua_State* L, void* ctx);
    /* Set exactly one of these: the path of an alias in this node's configuration, or the text of the configuration. */
    luarequire_WriteResult (*get_alias)(lua_State* L, void* ctx, const char* alias, char* buffer, size_t buffer_size, size_t* size_out);
    luarequire_WriteResult (*get_config)(lua_State* L, void* ctx, char* buffer, size_t buffer_size, size_t* size_out);
    /* Optional. The milliseconds that a configuration script may run for, 2000 by default, or negative for no limit. */
    int (*get_luau_config_timeout)(lua_State* L, void* ctx);

    /* Runs the module, pushes its result and returns 1. Or it leaves the stack alone and returns -1, to make the thread
     * yield until it is resumed with the result. Nothing is cached until then, so modules cannot form a cycle. */
    int (*load)(lua_State* L, void* ctx, const char* path, const char* chunkname, const char* loadname);
} luarequire_Configuration;

/* Fills in a configuration that starts as NULLs. */
typedef void (*luarequire_Configuration_init)(luarequire_Configuration* config);

/* Pushes `require`, or makes it a global. ctx goes to every callback. */
LUALIB_API int luarequire_pushrequire(lua_State* L, luarequire_Configuration_init config_init, void* ctx);
LUALIB_API void luaopen_require(lua_State* L, luarequire_Configuration_init config_init, void* ctx);
/* Pushes a function of a path and a chunk name, which requires as that chunk would. */
LUALIB_API int luarequire_pushproxyrequire(lua_State* L, luarequire_Configuration_init config_init, void* ctx);

/* Host functions. The first takes a path that starts with @, and the result that requiring it is to give. The second
 * takes a cache key. */
LUALIB_API int luarequire_registermodule(lua_State* L);
LUALIB_API int luarequire_clearcacheentry(lua_State* L);
LUALIB_API int luarequire_clearcache(lua_State* L);

LUWU_END_C

#endif
