/* Feature flags, the memory limit, and other additions to Luau's interface. */
#ifndef LUWU_LAPIX_H
#define LUWU_LAPIX_H

#include "lua.h"

LUWU_BEGIN_C

/* ---- Flags ----
 *
 * The process has one set of defaults, which any thread may change. Each state and each compilation takes a copy.
 * A name may start with Luau instead of Luwu. The flags by which other builds turn on what is always on here, such as
 * LuauAutoStack and LuauFatCClosure, are accepted and stay on. */

/* Returns 0 for an unknown name. */
LUA_API int luau_setfflag(const char* name, int value);
/* Returns 0 or 1, or -1 for an unknown name. */
LUA_API int luau_getfflag(const char* name);
/* Turns on the flags of "recommended" or of "new", which is every extension. Returns 0 for any other name. */
LUA_API int luau_setfflagpreset(const char* name);
/* The name of the flag at an index from 0, or NULL past the last. description may be NULL. */
LUA_API const char* luau_listfflag(int index, const char** description);

/* Like lua_newstate, with the defaults changed by a list such as "LuwuNonePrimitive=true,LuauIntegerLibrary=false" of
 * the names that luau_listfflag gives. f may be NULL, for realloc. Returns NULL if the list is not valid. */
LUA_API lua_State* lua_newstatewithflags(lua_Alloc f, void* ud, const char* flags);
/* Like luau_getfflag, for a state's own flags. */
LUA_API int lua_getfflag(lua_State* L, const char* name);

/* ---- Memory ---- */

/* Limits the heap, or with 0 lifts the limit, and returns the old one. An allocation past it collects first, and is
 * LUA_ERRMEM if that does not help. Until that collection the heap may be over the limit by an eighth, or by
 * 128 KiB if that is more. */
LUA_API size_t lua_setmemorylimit(lua_State* L, size_t bytes);

/* Other names for lua_allocationrate and lua_memorydump. */
LUA_API int64_t lua_gcallocationrate(lua_State* L);
LUA_API void lua_gcdump(lua_State* L, void* file, const char* (*categoryName)(lua_State* L, uint8_t memcat));
/* The name of the phase that an interrupt's gc stands for, or NULL. */
LUA_API const char* lua_gcstatename(int state);

/* ---- Userdata ---- */

/* What lua_topointer gives for the metatable of a table or a userdata, or NULL. */
LUA_API const void* lua_getmetatablepointer(lua_State* L, int objindex);
/* The lowest tag with no metatable, destructor or direct field, or -1. */
LUA_API int lua_findunuseduserdatatag(lua_State* L);
/* The lowest tag of light userdata with no name, or -1. */
LUA_API int lua_findunusedlightuserdatatag(lua_State* L);

LUWU_END_C

#endif
