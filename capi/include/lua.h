/* The core of Luwu's C interface.
 *
 * Indices. A positive index counts from the bottom of the running function's stack, and one past the top reads as no
 * value. A negative one counts from the top, and must be within the stack. Pushing grows the stack as needed.
 *
 * Errors. A function that fails does not return. It throws a C++ exception, derived from std::exception, which runs
 * destructors on its way out of the host function and then goes on as a script error. Any other exception that leaves a
 * host function becomes a script error too, with its what() as the message. Outside every call, the exception reaches
 * the host with the error on top of the stack, and the state can still be used. A host function that catches the error
 * of a lua_call may raise another, but only lua_pcall lets it go on. C code in between needs unwind tables
 * (-fexceptions); a library built with the `longjmp` feature needs none, and runs no destructors.
 *
 * Collection. Objects never move. A pointer into a string, a userdata or a buffer lasts as long as the object is
 * reachable, and so does a lua_State*. Any function that pushes a new object or runs a script may collect.
 *
 * Destructors. The callbacks that release something run during a collection or lua_close. They must not throw, and may
 * call only lua_unref, lua_unrefpool, lua_weakunref, lua_mainthread, lua_callbacks and lua_getthreaddata.
 *
 * Threads. One system thread at a time may use a state and its coroutines. Values move only within one state. */
#ifndef LUWU_LUA_H
#define LUWU_LUA_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "luaconf.h"

LUWU_BEGIN_C

/* As a number of results: all of them. */
#define LUA_MULTRET (-1)

/* Indices that are not on the stack: a table that scripts cannot reach, the running host function's environment, the
 * thread's globals, and the running host function's upvalues, from 1. */
#define LUA_REGISTRYINDEX (-LUAI_MAXCSTACK - 2000)
#define LUA_ENVIRONINDEX (-LUAI_MAXCSTACK - 2001)
#define LUA_GLOBALSINDEX (-LUAI_MAXCSTACK - 2002)
#define lua_upvalueindex(i) (LUA_GLOBALSINDEX - (i))
#define lua_ispseudo(i) ((i) <= LUA_REGISTRYINDEX)

enum lua_Status
{
    LUA_OK = 0,
    LUA_YIELD,
    LUA_ERRRUN,
    LUA_ERRSYNTAX, /* never returned */
    LUA_ERRMEM,    /* an allocation failed; the state is still usable */
    LUA_ERRERR,    /* an error handler failed */
    LUA_BREAK      /* suspended by lua_break */
};

enum lua_CoStatus
{
    LUA_CORUN = 0,
    LUA_COSUS, /* it has yielded, or has a function and has not started */
    LUA_CONOR, /* it is waiting for another thread, or is broken */
    LUA_COFIN,
    LUA_COERR
};

/* The type of an index that has no value. The value `none` is LUA_TSYMNONE. */
#define LUA_TNONE (-1)

enum lua_Type
{
    LUA_TNIL = 0,
    LUA_TBOOLEAN,
    LUA_TLIGHTUSERDATA,
    LUA_TNUMBER,
    LUA_TINTEGER,
    LUA_TVECTOR,
    LUA_TSYMNONE,
    LUA_TSTRING,
    LUA_TTABLE,
    LUA_TFUNCTION,
    LUA_TUSERDATA,
    LUA_TTHREAD,
    LUA_TBUFFER,
    /* No value has any of the rest. */
    LUA_TCLASS,
    LUA_TOBJECT,
    LUA_TDEADKEY,
    LUA_TPROTO,
    LUA_TUPVAL,
    LUA_T_COUNT = LUA_TDEADKEY
};

#ifndef LUWU_STATE_DECLARED
#define LUWU_STATE_DECLARED
typedef struct lua_State lua_State;
#endif

typedef double lua_Number;
typedef int lua_Integer;
typedef unsigned lua_Unsigned;

/* A host function. Its arguments are its stack, and it returns how many values on top are its results. */
typedef int (*lua_CFunction)(lua_State* L);
/* What a host function goes on with after it yields or makes a call that can. It returns as the function would. */
typedef int (*lua_Continuation)(lua_State* L, int status);
typedef void (*lua_Destructor)(lua_State* L, void* userdata);

#define l_noret void LUA_NORETURN

/* ---- States ---- */

/* Resizes a block as realloc does, or frees it if nsize is 0. Blocks are aligned as malloc's are. If its latest call
 * failed when lua_pcall's handler is about to get any error but LUA_ERRMEM, it is first asked to free NULL. */
typedef void* (*lua_Alloc)(void* ud, void* ptr, size_t osize, size_t nsize);

/* A state with no libraries, or NULL if there is no memory. Objects and stacks come from f, mostly in blocks of 104 KiB
 * or more. Compiled code and the collector's lists come from malloc. When f refuses a block, the state collects and
 * asks again if the operation can be repeated. lua_setmemorylimit is more exact than a limit in f. */
LUA_API lua_State* lua_newstate(lua_Alloc f, void* ud);
/* Frees the state that L is a thread of, and runs every destructor. No call may be under way. */
LUA_API void lua_close(lua_State* L);
LUA_API lua_Alloc lua_getallocf(lua_State* L, void** ud);
/* Seconds since some fixed moment. */
LUA_API double lua_clock(void);

/* ---- The stack ---- */

LUA_API int lua_absindex(lua_State* L, int idx);
LUA_API int lua_gettop(lua_State* L);
/* Drops values, or adds nils, until idx is the top. */
LUA_API void lua_settop(lua_State* L, int idx);
LUA_API void lua_pushvalue(lua_State* L, int idx);
LUA_API void lua_remove(lua_State* L, int idx);
/* Moves the top value down to idx. */
LUA_API void lua_insert(lua_State* L, int idx);
/* Pops a value into idx. */
LUA_API void lua_replace(lua_State* L, int idx);
/* Makes room for sz more values. Returns 0 if that would pass LUAI_MAXCSTACK or there is no memory. */
LUA_API int lua_checkstack(lua_State* L, int sz);
/* The same with no limit. It fails if there is no memory. */
LUA_API void lua_rawcheckstack(lua_State* L, int sz);
/* Moves the top n values to another thread, or copies one. */
LUA_API void lua_xmove(lua_State* from, lua_State* to, int n);
LUA_API void lua_xpush(lua_State* from, lua_State* to, int idx);

#define lua_pop(L, n) lua_settop(L, -(n) - 1)

/* ---- Types and comparisons ---- */

LUA_API int lua_type(lua_State* L, int idx);
LUA_API const char* lua_typename(lua_State* L, int tp);
LUA_API int lua_isnumber(lua_State* L, int idx); /* or a string that spells one */
LUA_API int lua_isstring(lua_State* L, int idx); /* or a number */
LUA_API int lua_isinteger64(lua_State* L, int idx);
LUA_API int lua_iscfunction(lua_State* L, int idx); /* the host's or a library's */
LUA_API int lua_isLfunction(lua_State* L, int idx);
LUA_API int lua_isuserdata(lua_State* L, int idx); /* full or light */

#define lua_isnone(L, n) (lua_type(L, (n)) == LUA_TNONE)
#define lua_isnil(L, n) (lua_type(L, (n)) == LUA_TNIL)
#define lua_isnoneornil(L, n) (lua_type(L, (n)) <= LUA_TNIL)
#define lua_issymnone(L, n) (lua_type(L, (n)) == LUA_TSYMNONE)
#define lua_isboolean(L, n) (lua_type(L, (n)) == LUA_TBOOLEAN)
#define lua_islightuserdata(L, n) (lua_type(L, (n)) == LUA_TLIGHTUSERDATA)
#define lua_isvector(L, n) (lua_type(L, (n)) == LUA_TVECTOR)
#define lua_istable(L, n) (lua_type(L, (n)) == LUA_TTABLE)
#define lua_isfunction(L, n) (lua_type(L, (n)) == LUA_TFUNCTION)
#define lua_isthread(L, n) (lua_type(L, (n)) == LUA_TTHREAD)
#define lua_isbuffer(L, n) (lua_type(L, (n)) == LUA_TBUFFER)
#define lua_isclass(L, n) (lua_type(L, (n)) == LUA_TCLASS)
#define lua_isobject(L, n) (lua_type(L, (n)) == LUA_TOBJECT)

/* ==, the same without __eq, and <. Each gives 0 if an index has no value. */
LUA_API int lua_equal(lua_State* L, int idx1, int idx2);
LUA_API int lua_rawequal(lua_State* L, int idx1, int idx2);
LUA_API int lua_lessthan(lua_State* L, int idx1, int idx2);

/* The length of a string, a table (without __len), a buffer or a userdata, or else 0. */
LUA_API int lua_objlen(lua_State* L, int idx);
#define lua_strlen(L, i) lua_objlen(L, (i))

/* An address that identifies an object or a light userdata, or else NULL. */
LUA_API const void* lua_topointer(lua_State* L, int idx);
/* Disguises an address, as tostring does. The key is random until one is set. */
LUA_API uintptr_t lua_encodepointer(lua_State* L, uintptr_t p);
LUA_API void lua_setpointerencodekey(lua_State* L, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

/* ---- Plain values ---- */

LUA_API void lua_pushnil(lua_State* L);
LUA_API void lua_pushsymnone(lua_State* L);
LUA_API void lua_pushboolean(lua_State* L, int b);
LUA_API void lua_pushnumber(lua_State* L, double n);
LUA_API void lua_pushinteger(lua_State* L, int n);       /* as a number */
LUA_API void lua_pushunsigned(lua_State* L, unsigned n); /* as a number */
LUA_API void lua_pushinteger64(lua_State* L, int64_t n); /* as an integer */
LUA_API void lua_pushvector(lua_State* L, float x, float y, float z);

/* These give 0 for a value of another type, and say which it was if the last parameter is not NULL. The first three
 * take a string that spells a number. */
LUA_API double lua_tonumberx(lua_State* L, int idx, int* isnum);
LUA_API int lua_tointegerx(lua_State* L, int idx, int* isnum);
LUA_API unsigned lua_tounsignedx(lua_State* L, int idx, int* isnum);
LUA_API int64_t lua_tointeger64(lua_State* L, int idx, int* isinteger);
/* 0 for nil, none, false and no value. */
LUA_API int lua_toboolean(lua_State* L, int idx);
/* x, y and z, or NULL. They are in the stack, so read them before pushing anything. */
LUA_API const float* lua_tovector(lua_State* L, int idx);

#define lua_tonumber(L, i) lua_tonumberx(L, i, NULL)
#define lua_tointeger(L, i) lua_tointegerx(L, i, NULL)
#define lua_tounsigned(L, i) lua_tounsignedx(L, i, NULL)

/* ---- Strings ---- */

LUA_API void lua_pushlstring(lua_State* L, const char* s, size_t l);
LUA_API void lua_pushstring(lua_State* L, const char* s); /* nil for NULL */
/* They format as printf does, and return the string. */
LUA_API const char* lua_pushvfstring(lua_State* L, const char* fmt, va_list argp);
LUA_API LUA_PRINTF_ATTR(2, 3) const char* lua_pushfstringL(lua_State* L, const char* fmt, ...);
/* Replaces the top n values with what .. makes of them. */
LUA_API void lua_concat(lua_State* L, int n);
/* The bytes, with a NUL after them, or NULL. A number is replaced by its string. */
LUA_API const char* lua_tolstring(lua_State* L, int idx, size_t* len);

#define lua_pushliteral(L, s) lua_pushlstring(L, "" s, sizeof(s) - 1)
#define lua_pushfstring(L, ...) lua_pushfstringL(L, __VA_ARGS__)
#define lua_tostring(L, i) lua_tolstring(L, (i), NULL)

/* These take only a string, and also give its atom: what lua_Callbacks::useratom said the first time, or -1. */
LUA_API const char* lua_tostringatom(lua_State* L, int idx, int* atom);
LUA_API const char* lua_tolstringatom(lua_State* L, int idx, size_t* len, int* atom);
/* The name of the method, inside __namecall. */
LUA_API const char* lua_namecallatom(lua_State* L, int* atom);

/* Pushes a string that stays in the host's memory, and returns its bytes. They never change, and data[len] is NUL.
 * free_cb, if any, runs exactly once: when the string is freed, or at once if this fails or if the state already has
 * an equal string of under 48 bytes, which is then pushed instead. */
typedef void (*lua_StringFree)(lua_State* L, const char* data, size_t sz, void* userdata);
LUA_API const char* lua_pushexternalstring(lua_State* L, const char* data, size_t len, void* userdata, lua_StringFree free_cb);
LUA_API int lua_isstringexternal(lua_State* L, int idx);
LUA_API void* lua_getstringexternaluserdata(lua_State* L, int idx);

/* ---- Buffers ---- */

#define LUA_BLUAU 0           /* the state owns the bytes */
#define LUA_BHOST_IMMUTABLE 1 /* the host does, and they are never written, so they may be in read-only pages */
#define LUA_BHOST_MUTABLE 2   /* the host does, and scripts may write them */

/* Pushes a buffer of sz zeros, at most 1 GiB, and returns them. */
LUA_API void* lua_newbuffer(lua_State* L, size_t sz);
/* Pushes a buffer over the host's sz bytes, which are not copied and count towards the pace of collection. Nothing past
 * them is touched. free_cb, if any, runs exactly once: on collection, on lua_close, or if this fails. It fails unless
 * the state has the LuwuExternallyManagedBuffers flag. */
typedef void (*lua_BufferFree)(lua_State* L, void* data, size_t sz, void* userdata);
LUA_API void* lua_newexternalbuffer(lua_State* L, size_t sz, void* data, void* userdata, lua_BufferFree free_cb, int mode);
/* The bytes, or NULL. Look at the mode before writing them. */
LUA_API void* lua_tobuffer(lua_State* L, int idx, size_t* len);
LUA_API int lua_getbuffermode(lua_State* L, int idx);
LUA_API void* lua_getbufferuserdata(lua_State* L, int idx);

/* ---- Tables ---- */

/* Pushes a table with room for narr elements and nrec fields. */
LUA_API void lua_createtable(lua_State* L, int narr, int nrec);
/* Pushes a writable copy, with the same metatable. */
LUA_API void lua_clonetable(lua_State* L, int idx);
LUA_API void lua_cleartable(lua_State* L, int idx);

/* These push a value of the object at idx, and return its type. With no key among the parameters, they pop one. The raw
 * forms take only a table, and ignore its metatable. */
LUA_API int lua_gettable(lua_State* L, int idx);
LUA_API int lua_getfield(lua_State* L, int idx, const char* k);
LUA_API int lua_rawget(lua_State* L, int idx);
LUA_API int lua_rawgetfield(lua_State* L, int idx, const char* k);
LUA_API int lua_rawgeti(lua_State* L, int idx, int n);
LUA_API int lua_rawgetptagged(lua_State* L, int idx, void* p, int tag);

/* These pop a value and store it, and likewise pop the key from below it. */
LUA_API void lua_settable(lua_State* L, int idx);
LUA_API void lua_setfield(lua_State* L, int idx, const char* k);
LUA_API void lua_rawset(lua_State* L, int idx);
LUA_API void lua_rawsetfield(lua_State* L, int idx, const char* k);
LUA_API void lua_rawseti(lua_State* L, int idx, int n);
LUA_API void lua_rawsetptagged(lua_State* L, int idx, void* p, int tag);

#define lua_newtable(L) lua_createtable(L, 0, 0)
#define lua_rawgetp(L, idx, p) lua_rawgetptagged(L, idx, p, 0)
#define lua_rawsetp(L, idx, p) lua_rawsetptagged(L, idx, p, 0)
#define lua_getglobal(L, s) lua_getfield(L, LUA_GLOBALSINDEX, (s))
#define lua_setglobal(L, s) lua_setfield(L, LUA_GLOBALSINDEX, (s))

/* Pops a key, which is nil at first, and pushes the next key and its value. Returns 0, and pushes nothing, at the end.
 * The keys 1..n come first, and then the others in the order of their insertion. */
LUA_API int lua_next(lua_State* L, int idx);
/* The same with a position for a key: pass 0, and then each result, until that is -1. */
LUA_API int lua_rawiter(lua_State* L, int idx, int iter);

LUA_API void lua_setreadonly(lua_State* L, int idx, int enabled);
LUA_API int lua_getreadonly(lua_State* L, int idx);
/* Has no effect: globals are as fast without it, and never stale. */
LUA_API void lua_setsafeenv(lua_State* L, int idx, int enabled);

/* Pushes the metatable and returns 1, or returns 0. Both ignore __metatable. */
LUA_API int lua_getmetatable(lua_State* L, int objindex);
/* Pops a table or nil. For anything but a table or a userdata, it is for all values of that type. */
LUA_API int lua_setmetatable(lua_State* L, int objindex);
/* The globals of a function or a thread. Setting pops them, and returns 0 for a library function or another type. */
LUA_API void lua_getfenv(lua_State* L, int idx);
LUA_API int lua_setfenv(lua_State* L, int idx);

/* ---- Userdata ---- */

/* These push a userdata and return its sz uninitialised bytes, which are aligned to 16. A tag is below LUA_UTAG_LIMIT. */
LUA_API void* lua_newuserdatatagged(lua_State* L, size_t sz, int tag);
LUA_API void* lua_newuserdatataggedwithmetatable(lua_State* L, size_t sz, int tag); /* that of the tag */
/* It has a destructor of its own instead of a tag. */
LUA_API void* lua_newuserdatadtor(lua_State* L, size_t sz, lua_Destructor dtor);
LUA_API void* lua_newuserdataplaindtor(lua_State* L, size_t sz, void (*dtor)(void*));

#define lua_newuserdata(L, s) lua_newuserdatatagged(L, s, 0)

LUA_API void* lua_touserdata(lua_State* L, int idx); /* of either kind, or NULL */
LUA_API void* lua_touserdatatagged(lua_State* L, int idx, int tag);
LUA_API int lua_userdatatag(lua_State* L, int idx); /* -1 for another type */
LUA_API void lua_setuserdatatag(lua_State* L, int idx, int tag);

/* What all userdata with a tag share. Setting the metatable pops it, and getting pushes it or nil. */
LUA_API void lua_setuserdatadtor(lua_State* L, int tag, lua_Destructor dtor);
LUA_API lua_Destructor lua_getuserdatadtor(lua_State* L, int tag);
LUA_API void lua_setuserdatametatable(lua_State* L, int tag);
LUA_API void lua_getuserdatametatable(lua_State* L, int tag);
LUA_API const char* lua_getuserdataname(lua_State* L, int tag); /* that metatable's __type, or "userdata" */

/* Makes `object.field` in a script call fn, with no frame and before the metatable, for userdata with the tag. fn gets
 * the data. It must not throw, and may call only the five functions after this, with its `result`. */
typedef void (*lua_UserdataDirectFieldGet)(void* ud, void* result);
LUA_API void lua_registeruserdatadirectfieldget(lua_State* L, int tag, const char* field, lua_UserdataDirectFieldGet fn);
LUA_API void lua_userdatadirectfield_setnil(void* result);
LUA_API void lua_userdatadirectfield_setboolean(void* result, int b);
LUA_API void lua_userdatadirectfield_setnumber(void* result, double n);
LUA_API void lua_userdatadirectfield_setinteger64(void* result, int64_t n);
LUA_API void lua_userdatadirectfield_setvector(void* result, float x, float y, float z);

/* Shortcuts for the host functions that are now the __index, __newindex and __namecall of the tag's metatable. Each may
 * be NULL. One is called in the place of its metamethod, with the same stack, when the userdata has this tag and the
 * name has an atom, and must do what the metamethod would. get pushes one value. *cachedslot is the callback's own: it
 * starts at 0 for each atom, and keeps what is left there. Returns whether the tag has a metatable. */
typedef void (*lua_UserdataDirectAccess)(lua_State* L, void* data, int atom, uint16_t* cachedslot, int utag);
typedef int (*lua_UserdataDirectNamecall)(lua_State* L, void* data, int atom, uint16_t* cachedslot, int utag);
LUA_API int lua_registeruserdatadirectaccess(
    lua_State* L, int tag, lua_UserdataDirectAccess get, lua_UserdataDirectAccess set, lua_UserdataDirectNamecall namecall);

/* A light userdata is a pointer and a tag, and is equal to any other with both the same. */
LUA_API void lua_pushlightuserdatatagged(lua_State* L, void* p, int tag);
LUA_API void* lua_tolightuserdata(lua_State* L, int idx);
LUA_API void* lua_tolightuserdatatagged(lua_State* L, int idx, int tag);
LUA_API int lua_lightuserdatatag(lua_State* L, int idx); /* -1 for another type */
/* What typeof calls those with a tag below LUA_LUTAG_LIMIT. Only the first name for a tag counts. */
LUA_API void lua_setlightuserdataname(lua_State* L, int tag, const char* name);
LUA_API const char* lua_getlightuserdataname(lua_State* L, int tag);

#define lua_pushlightuserdata(L, p) lua_pushlightuserdatatagged(L, p, 0)

/* ---- Functions ---- */

/* Pops nup upvalues and pushes a host function. debugname may be NULL, and is not copied. cont may be NULL. */
LUA_API void lua_pushcclosurek(lua_State* L, lua_CFunction fn, const char* debugname, int nup, lua_Continuation cont);
/* Pushes one that has `size` uninitialised bytes instead of upvalues, and returns them. They are aligned to 16. */
typedef void (*lua_ClosureWithDataFree)(lua_State* L, void* data, size_t sz);
LUA_API void* lua_pushcclosurewithdatak(
    lua_State* L, lua_CFunction fn, const char* debugname, lua_Continuation cont, size_t size, lua_ClosureWithDataFree dtor);
/* Those bytes of the running function, or NULL. */
LUA_API void* lua_getcclosuredata(lua_State* L);
/* NULL for anything but a host function. The standard library's are not C functions. */
LUA_API lua_CFunction lua_tocfunction(lua_State* L, int idx);

#define lua_pushcfunction(L, fn, debugname) lua_pushcclosurek(L, fn, debugname, 0, NULL)
#define lua_pushcclosure(L, fn, debugname, nup) lua_pushcclosurek(L, fn, debugname, nup, NULL)
#define lua_pushcclosurewithdata(L, fn, debugname, size, dtor) lua_pushcclosurewithdatak(L, fn, debugname, NULL, size, dtor)

/* Verifies what luau_compile made and pushes its main function, whose globals are the table at env, or L's if that is 0.
 * If the source did not compile, or the bytecode is damaged or is Luau's, it pushes a message and returns 1. Messages
 * show a chunkname that starts with = or @ as the rest of it, and any other as source text. */
LUA_API int luau_load(lua_State* L, const char* chunkname, const char* data, size_t size, int env);
/* Pushes a script function with the same code and upvalues, and L's globals. */
LUA_API void lua_clonefunction(lua_State* L, int idx);
/* Whether a function is from a chunk that returns its `export`ed values. */
LUA_API int lua_usesexport(lua_State* L, int idx);

/* Replaces a function and the nargs values above it with nresults results. The function cannot yield. */
LUA_API void lua_call(lua_State* L, int nargs, int nresults);
/* The same, but an error replaces them and its status is returned. If errfunc is not 0, the function at that index is
 * first called with the error, where it happened, and its result is used. */
LUA_API int lua_pcall(lua_State* L, int nargs, int nresults, int errfunc);
/* The same, with all of the handler's results. */
LUA_API int lua_pcallmulti(lua_State* L, int nargs, int nresults, int errfunc);
/* Calls func with the light userdata ud, and drops its results. Even a lack of memory to start is caught. */
LUA_API int lua_cpcall(lua_State* L, lua_CFunction func, void* ud);
/* Raises the value on top. */
LUA_API l_noret lua_error(lua_State* L);

/* Calls that may yield, for a host function with a continuation, which must return their result at once. The call is
 * made once it has. Then the continuation runs, with the results or the error in place, and the status. */
LUA_API int lua_callyieldable(lua_State* L, int nargs, int nresults);
LUA_API int lua_pcallyieldable(lua_State* L, int nargs, int nresults, int errfunc);

/* ---- Threads ---- */

/* Pushes a thread with L's globals and memory category. Push a function on it, and then resume it. */
LUA_API lua_State* lua_newthread(lua_State* L);
LUA_API lua_State* lua_mainthread(lua_State* L);
LUA_API int lua_pushthread(lua_State* L); /* returns whether L is the main thread */
LUA_API lua_State* lua_tothread(lua_State* L, int idx);
/* Empties a thread that is suspended or dead, so that it can be given another function. */
LUA_API void lua_resetthread(lua_State* L);
LUA_API int lua_isthreadreset(lua_State* L);

/* Starts the function below the top narg values of L, or goes on from its yield with them. Returns its status, with
 * what it yielded or returned, or its error, on its stack. After an error its calls can still be traced. `from` is not
 * needed, and may be NULL. */
LUA_API int lua_resume(lua_State* L, lua_State* from, int narg);
/* Resumes L by raising the value on top where it is suspended. */
LUA_API int lua_resumeerror(lua_State* L, lua_State* from);
/* A host function returns the result of one of these to suspend its thread. Once resumed, it goes on with its
 * continuation, or if it has none, returns what it was resumed with. The callbacks that say so call them and return.
 * A break also breaks the scripts that resumed the thread, and only lua_resume ends it. */
LUA_API int lua_yield(lua_State* L, int nresults);
LUA_API int lua_break(lua_State* L);
LUA_API int lua_isyieldable(lua_State* L);
LUA_API int lua_status(lua_State* L);
LUA_API int lua_costatus(lua_State* L, lua_State* co);

LUA_API void* lua_getthreaddata(lua_State* L);
LUA_API void lua_setthreaddata(lua_State* L, void* data);
/* Called whenever L comes back from being resumed, by the host or by a script, and by lua_resetthread. */
typedef void (*lua_ThreadStateChangeCb)(lua_State* L, int status);
LUA_API lua_ThreadStateChangeCb lua_getthreadstatechangecb(lua_State* L);
LUA_API void lua_setthreadstatechangecb(lua_State* L, lua_ThreadStateChangeCb cb);

/* ---- References ---- */

/* A number that keeps the value at idx alive in the registry, or LUA_REFNIL for nil. Nothing is popped. */
LUA_API int lua_ref(lua_State* L, int idx);
LUA_API int lua_unref(lua_State* L, int ref); /* returns LUA_NOREF */
#define lua_getref(L, ref) lua_rawgeti(L, LUA_REGISTRYINDEX, (ref))

/* The same in a pool of their own, where nil is always -1. Getting pushes the value and returns its type. */
LUA_API int lua_refpool(lua_State* L, int idx);
LUA_API void lua_unrefpool(lua_State* L, int ref);
LUA_API int lua_getrefpool(lua_State* L, int ref);

/* References that become nil after a full cycle unless something else keeps the value, or the host marks them. */
LUA_API int lua_weakref(lua_State* L, int idx);
LUA_API int lua_weakunref(lua_State* L, int ref);
LUA_API int lua_getweakref(lua_State* L, int ref);

/* For a host whose own objects hold weak references, so that cycles through both heaps can be collected. A full cycle
 * calls fn with a NULL markref when it starts, and markfn for each userdata with the tag that it reaches. Whenever it
 * runs out of work it calls fn again, to pass markref the references that those objects hold. Both are restricted as
 * destructors are. */
typedef void (*lua_UserdataMark)(lua_State* L, void* ud);
typedef void (*lua_EmbedderMark)(lua_State* L, int ref);
typedef void (*lua_EmbedderGc)(lua_State* L, lua_EmbedderMark markref);
LUA_API void lua_setuserdatamark(lua_State* L, int tag, lua_UserdataMark markfn);
LUA_API void lua_setembeddergc(lua_State* L, lua_EmbedderGc fn);

/* ---- Memory ---- */

/* Young objects are collected in short pauses of their own. A full cycle runs in steps that allocation pays for. */
enum lua_GCOp
{
    LUA_GCSTOP,        /* stops automatic collection */
    LUA_GCRESTART,     /* starts it again */
    LUA_GCCOLLECT,     /* frees everything that is unreachable */
    LUA_GCCOUNT,       /* returns the heap's size in whole KiB */
    LUA_GCCOUNTB,      /* returns the bytes left over */
    LUA_GCISRUNNING,   /* returns whether automatic collection is on */
    LUA_GCSTEP,        /* does the work of a full cycle that `data` KiB would pay for; returns whether the cycle ended */
    LUA_GCSETGOAL,     /* sets the heap's size at which a cycle starts, in percent of what is live; returns the old one */
    LUA_GCSETSTEPMUL,  /* has no effect; returns the old value */
    LUA_GCSETSTEPSIZE, /* has no effect; returns the old value */
    LUA_GCISPAUSED     /* returns whether no full cycle is under way */
};

LUA_API int lua_gc(lua_State* L, int what, int data);

/* Counts what L allocates from now on in a category. Compiled code and the host's memory stay in category 0. */
LUA_API void lua_setmemcat(lua_State* L, int category);
/* The bytes in a category, garbage included, or in all of them if it is negative. */
LUA_API size_t lua_totalbytes(lua_State* L, int category);
/* Bytes allocated per second since the state was made, or -1 if it is too soon to say. */
LUA_API int64_t lua_allocationrate(lua_State* L);
/* Writes the reachable objects and the totals to a FILE*, as JSON. categoryName may be NULL. */
typedef const char* (*lua_CategoryName)(lua_State* L, uint8_t memcat);
LUA_API void lua_memorydump(lua_State* L, void* file, lua_CategoryName categoryName);

/* ---- Debugging. Level 0 is the innermost call. ---- */

typedef struct lua_Debug lua_Debug;

/* The letter before each field is the option of lua_getinfo that fills it in. */
struct lua_Debug
{
    const char* name;      /* n: or NULL */
    const char* what;      /* s: "Lua" or "C" */
    const char* source;    /* s: the chunk's name */
    const char* short_src; /* s: the same, as messages give it */
    int linedefined;       /* s: or -1 */
    int currentline;       /* l: or -1 */
    unsigned char nupvals; /* u */
    unsigned char nparams; /* a */
    char isvararg;         /* a */
    void* userdata;        /* only for a hook */
    char ssbuf[LUA_IDSIZE];
};

/* A hook is given currentline and userdata, and has an empty stack of its own. */
typedef void (*lua_Hook)(lua_State* L, lua_Debug* ar);
/* Calls a hook on a thread that is suspended, broken or dead. */
LUA_API void lua_callhook(lua_State* L, lua_Hook hook, void* userdata);

LUA_API int lua_stackdepth(lua_State* L);
/* Describes a call, or for a negative level the function at that index. Returns 0 if there is none. The option f pushes
 * the function. */
LUA_API int lua_getinfo(lua_State* L, int level, const char* what, lua_Debug* ar);
/* A line for each of the outermost and innermost calls. The text lasts until the next use on that state. */
LUA_API const char* lua_debugtrace(lua_State* L);

/* Variables are numbered from 1. Getting pushes the value and setting pops it. They return 0 or NULL if there is no such
 * variable, and otherwise its name. Locals and the names of upvalues need debugLevel 2. */
LUA_API int lua_getargument(lua_State* L, int level, int n);
LUA_API const char* lua_getlocal(lua_State* L, int level, int n);
LUA_API const char* lua_setlocal(lua_State* L, int level, int n);
LUA_API const char* lua_getupvalue(lua_State* L, int funcindex, int n);
LUA_API const char* lua_setupvalue(lua_State* L, int funcindex, int n);

/* Sets or clears the breakpoint on the first line from `line` on that has code, in a function or in one inside it, even
 * while it runs. Returns that line, or -1. */
LUA_API int lua_breakpoint(lua_State* L, int funcindex, int line, int enabled);
LUA_API int lua_atbreakpoint(lua_State* L);
/* Calls debugstep before each instruction of L and of the threads that its scripts resume. All of the state's code is
 * slow while any thread is stepped. */
LUA_API void lua_singlestep(lua_State* L, int enabled);

/* Calls back for a function that was compiled with a coverageLevel, and for each inside it. hits[line] is how often the
 * line ran, or -1 if it has nothing to count. */
typedef void (*lua_Coverage)(void* context, const char* function, int linedefined, int depth, const int* hits, size_t size);
LUA_API void lua_getcoverage(lua_State* L, int funcindex, void* context, lua_Coverage callback);

/* Whether a call's function, or a loop in it, has machine code, and whether the call is running any. */
LUA_API int lua_hascustomexecution(lua_State* L, int level);
LUA_API int lua_incustomexecution(lua_State* L, int level);
/* Never calls back: these are counters of Luau's code generator. */
typedef void (*lua_CounterFunction)(void* context, const char* function, int linedefined);
typedef void (*lua_CounterValue)(void* context, int kind, int line, uint64_t hits);
LUA_API void lua_getcounters(lua_State* L, int funcindex, void* context, lua_CounterFunction functionvisit, lua_CounterValue countervisit);

/* ---- Callbacks, which all of a state's threads share. Each may be NULL. ---- */

typedef struct lua_Callbacks lua_Callbacks;

struct lua_Callbacks
{
    /* The host's own. */
    void* userdata;

    /* Called with a gc of -1 at calls and loops for as long as it is set, which another thread or a signal handler may
     * do. It may raise an error, or lua_yield or lua_break if lua_isyieldable. A library function that runs for long
     * calls it too: then it cannot yield, and must not change any table or run a script. The same goes for the call
     * after each automatic collection or step, whose gc is 1 if a full cycle is under way and otherwise 0. */
    void (*interrupt)(lua_State* L, int gc);
    /* Called before the process is aborted, for an error outside every call in a library built with `longjmp`. */
    void (*panic)(lua_State* L, int errcode);

    /* Called when LP has made L, and as a destructor with a NULL LP when L is freed. */
    void (*userthread)(lua_State* LP, lua_State* L);
    /* Called the first time that a string's atom is asked for. */
    int16_t (*useratom)(lua_State* L, const char* s, size_t l);

    /* Called at a breakpoint, and before each step. After a lua_break, the thread resumes by calling it again. */
    void (*debugbreak)(lua_State* L, lua_Debug* ar);
    void (*debugstep)(lua_State* L, lua_Debug* ar);
    /* Called when L breaks because ar->userdata, a thread that it resumed, did. Resume that one first. */
    void (*debuginterrupt)(lua_State* L, lua_Debug* ar);
    /* Called with the error on the stack, before a pcall that could yield catches it. It may lua_break. */
    void (*debugprotectederror)(lua_State* L);

    /* Called with an osize of 0 when the heap takes nsize bytes, for one large object or a run of small ones. It is
     * restricted as a destructor is. */
    void (*onallocate)(lua_State* L, size_t osize, size_t nsize);

    /* Called before L is resumed, by the host or by a script, and after it has come back. */
    void (*preresume)(lua_State* L);
    void (*postresume)(lua_State* L);
};

LUA_API lua_Callbacks* lua_callbacks(lua_State* L);

LUWU_END_C

#ifndef LUWU_LUAU_API

#define LUA_NOREF (-2)
#define LUA_REFNIL (-1)

#else

#define LUA_NOREF (-1)
#define LUA_REFNIL 0

/* The library's two numbers are each one less than Luau's, and it ignores any that is not positive. */
static inline int luwu_luau_ref(int ref)
{
    return ref < 0 ? ref + 1 : ref;
}

#define lua_ref(L, idx) luwu_luau_ref(lua_ref(L, idx))
#define lua_unref(L, ref) luwu_luau_ref(lua_unref(L, ref))
#define lua_weakref(L, idx) luwu_luau_ref(lua_weakref(L, idx))
#define lua_weakunref(L, ref) luwu_luau_ref(lua_weakunref(L, ref))

#ifdef __cplusplus
extern "C++" inline void* lua_newuserdatadtor(lua_State* L, size_t sz, void (*dtor)(void*))
{
    return lua_newuserdataplaindtor(L, sz, dtor);
}
#else
#ifdef __GNUC__
#define LUWU_GENERIC __extension__ _Generic
#else
#define LUWU_GENERIC _Generic
#endif
#define lua_newuserdatadtor(L, sz, dtor) \
    (LUWU_GENERIC((dtor), void (*)(void*): lua_newuserdataplaindtor, default: lua_newuserdatadtor))(L, sz, dtor)
#endif

#endif

#endif
