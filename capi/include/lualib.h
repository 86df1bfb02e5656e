/* Checks of arguments, string building, and the standard libraries. */
#ifndef LUWU_LUALIB_H
#define LUWU_LUALIB_H

#include <string.h>

#include "lua.h"

LUWU_BEGIN_C

/* A state that allocates with realloc, or NULL. */
LUALIB_API lua_State* luaL_newstate(void);

/* ---- Errors. Each message starts with the position of the host function's caller. ---- */

LUALIB_API LUA_PRINTF_ATTR(2, 3) l_noret luaL_errorL(lua_State* L, const char* fmt, ...);
/* invalid argument #narg to 'name' (extramsg) */
LUALIB_API l_noret luaL_argerrorL(lua_State* L, int narg, const char* extramsg);
/* invalid argument #narg to 'name' (tname expected, got ...) */
LUALIB_API l_noret luaL_typeerrorL(lua_State* L, int narg, const char* tname);
/* Pushes "chunk:line: " for a level, or an empty string. */
LUALIB_API void luaL_where(lua_State* L, int lvl);
/* Pushes msg, if it is not NULL, and a line for each script function of L1 from `level` outwards. */
LUALIB_API void luaL_traceback(lua_State* L, lua_State* L1, const char* msg, int level);

#define luaL_error(L, ...) luaL_errorL(L, __VA_ARGS__)
#define luaL_argerror(L, narg, extramsg) luaL_argerrorL(L, narg, extramsg)
#define luaL_typeerror(L, narg, tname) luaL_typeerrorL(L, narg, tname)
#define luaL_argcheck(L, cond, arg, extramsg) ((cond) ? (void)0 : luaL_argerrorL(L, arg, extramsg))
#define luaL_argexpected(L, cond, arg, tname) ((cond) ? (void)0 : luaL_typeerrorL(L, arg, tname))

/* ---- Arguments. These convert as lua_to* do, or fail. The opt forms give def for nil or no value. ---- */

LUALIB_API double luaL_checknumber(lua_State* L, int narg);
LUALIB_API double luaL_optnumber(lua_State* L, int narg, double def);
LUALIB_API int luaL_checkinteger(lua_State* L, int narg);
LUALIB_API int luaL_optinteger(lua_State* L, int narg, int def);
LUALIB_API unsigned luaL_checkunsigned(lua_State* L, int narg);
LUALIB_API unsigned luaL_optunsigned(lua_State* L, int narg, unsigned def);
LUALIB_API int64_t luaL_checkinteger64(lua_State* L, int narg);
LUALIB_API int64_t luaL_optinteger64(lua_State* L, int narg, int64_t def);
LUALIB_API int luaL_checkboolean(lua_State* L, int narg); /* only true or false */
LUALIB_API int luaL_optboolean(lua_State* L, int narg, int def);
LUALIB_API const float* luaL_checkvector(lua_State* L, int narg);
LUALIB_API const float* luaL_optvector(lua_State* L, int narg, const float* def);
LUALIB_API const char* luaL_checklstring(lua_State* L, int narg, size_t* l);
LUALIB_API const char* luaL_optlstring(lua_State* L, int narg, const char* def, size_t* l);
/* The position of a string in a list that ends with NULL. def may be NULL. */
LUALIB_API int luaL_checkoption(lua_State* L, int narg, const char* def, const char* const lst[]);
LUALIB_API void* luaL_checkbuffer(lua_State* L, int narg, size_t* len);
/* It also fails for a frozen buffer. */
LUALIB_API void* luaL_checkbuffermutable(lua_State* L, int narg, size_t* len);
/* A userdata whose metatable is the one that luaL_newmetatable made for tname. */
LUALIB_API void* luaL_checkudata(lua_State* L, int ud, const char* tname);
LUALIB_API void* luaL_checkudatatagged(lua_State* L, int ud, int tag);
LUALIB_API void luaL_checktype(lua_State* L, int narg, int t);
LUALIB_API void luaL_checkany(lua_State* L, int narg);
/* Fails with "stack overflow (msg)" where lua_checkstack returns 0. */
LUALIB_API void luaL_checkstack(lua_State* L, int sz, const char* msg);

#define luaL_checkstring(L, n) luaL_checklstring(L, (n), NULL)
#define luaL_optstring(L, n, d) luaL_optlstring(L, (n), (d), NULL)
#define luaL_opt(L, f, n, d) (lua_isnoneornil(L, (n)) ? (d) : f(L, (n)))

/* ---- Values and tables ---- */

/* What typeof gives, or "no value". */
LUALIB_API const char* luaL_typename(lua_State* L, int idx);
/* Pushes what tostring gives, and returns it. */
LUALIB_API const char* luaL_tolstring(lua_State* L, int idx, size_t* len);
/* Pushes the registry's table for tname. Returns whether it had to be made. */
LUALIB_API int luaL_newmetatable(lua_State* L, const char* tname);
/* If obj's metatable has the field e, these push it, or the result of calling it with obj, and return 1. */
LUALIB_API int luaL_getmetafield(lua_State* L, int obj, const char* e);
LUALIB_API int luaL_callmeta(lua_State* L, int obj, const char* e);
/* Pushes the table at a path such as "a.b.c", making those that are missing, and returns NULL. If something else is in
 * the way, it pushes nothing and returns the rest of the path from there. */
LUALIB_API const char* luaL_findtable(lua_State* L, int idx, const char* fname, int szhint);

#define luaL_getmetatable(L, n) lua_getfield(L, LUA_REGISTRYINDEX, (n))

typedef struct luaL_Reg
{
    const char* name;
    lua_CFunction func;
} luaL_Reg;

/* Adds functions, up to a NULL name, to the global table libname, which it makes if need be and pushes. With a NULL
 * libname they go in the table on top. The names are not copied. */
LUALIB_API void luaL_register(lua_State* L, const char* libname, const luaL_Reg* l);

/* Other names for lua_callyieldable and lua_pcallyieldable. */
LUALIB_API int luaL_callyieldable(lua_State* L, int nargs, int nresults);
LUALIB_API int luaL_pcallyieldable(lua_State* L, int nargs, int nresults, int errfunc);

/* ---- Building a string ---- */

/* Once it outgrows `buffer` it keeps a value on top of the stack, so leave the stack as it was between its calls. It
 * needs no cleaning up after an error, and cannot be copied. */
typedef struct luaL_Strbuf
{
    char* p;   /* where the next byte goes */
    char* end; /* the end of the room */
    lua_State* L;
    struct TString* storage;
    char buffer[LUA_BUFFERSIZE];
} luaL_Strbuf;
typedef luaL_Strbuf luaL_Buffer;

LUALIB_API void luaL_buffinit(lua_State* L, luaL_Strbuf* B);
/* These make room for size bytes and return it. Write them, and then add to B->p or call luaL_pushresultsize. */
LUALIB_API char* luaL_buffinitsize(lua_State* L, luaL_Strbuf* B, size_t size);
LUALIB_API char* luaL_prepbuffsize(luaL_Strbuf* B, size_t size);
LUALIB_API void luaL_addlstring(luaL_Strbuf* B, const char* s, size_t l);
/* Pops a string or a number, and adds it. */
LUALIB_API void luaL_addvalue(luaL_Strbuf* B);
/* Adds what tostring gives for the value at idx. */
LUALIB_API void luaL_addvalueany(luaL_Strbuf* B, int idx);
LUALIB_API void luaL_pushresult(luaL_Strbuf* B);
LUALIB_API void luaL_pushresultsize(luaL_Strbuf* B, size_t size);

#define luaL_addchar(B, c) ((void)((B)->p < (B)->end || luaL_prepbuffsize(B, 1)), *(B)->p++ = (char)(c))
#define luaL_addstring(B, s) luaL_addlstring(B, s, strlen(s))

/* ---- The standard libraries ---- */

LUALIB_API void luaL_openlibs(lua_State* L);

/* Each adds one library to L's globals and pushes its table, or nil if the state's flags leave it out. */
LUALIB_API int luaopen_base(lua_State* L);
LUALIB_API int luaopen_bit32(lua_State* L);
LUALIB_API int luaopen_buffer(lua_State* L);
LUALIB_API int luaopen_coroutine(lua_State* L);
LUALIB_API int luaopen_debug(lua_State* L);
LUALIB_API int luaopen_integer(lua_State* L);
LUALIB_API int luaopen_math(lua_State* L);
LUALIB_API int luaopen_os(lua_State* L);
LUALIB_API int luaopen_string(lua_State* L);
LUALIB_API int luaopen_table(lua_State* L);
LUALIB_API int luaopen_utf8(lua_State* L);
LUALIB_API int luaopen_vector(lua_State* L);

#define LUA_BITLIBNAME "bit32"
#define LUA_BUFFERLIBNAME "buffer"
#define LUA_COLIBNAME "coroutine"
#define LUA_DBLIBNAME "debug"
#define LUA_INTLIBNAME "integer"
#define LUA_MATHLIBNAME "math"
#define LUA_OSLIBNAME "os"
#define LUA_STRLIBNAME "string"
#define LUA_TABLIBNAME "table"
#define LUA_UTF8LIBNAME "utf8"
#define LUA_VECLIBNAME "vector"

/* Makes L's globals read-only, with the tables among them and the metatables of strings and vectors. */
LUALIB_API void luaL_sandbox(lua_State* L);
/* Gives L globals of its own, which read through to those that it had. */
LUALIB_API void luaL_sandboxthread(lua_State* L);

LUWU_END_C

#endif
