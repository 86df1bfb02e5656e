/* The limits that the library was built with, and the macros that the other headers share.
 *
 * Define LUWU_LUAU_API before including any of the headers, or with -D, to compile code that was written for Luau itself.
 * It changes only these, and sources built with and without it can use one library:
 *   - LUA_NOREF is -1 and LUA_REFNIL is 0, and lua_ref, lua_unref, lua_weakref and lua_weakunref return those;
 *   - lua_newuserdatadtor also takes a callback that gets only the data, as older releases of Luau have it. */
#ifndef LUWU_LUACONF_H
#define LUWU_LUACONF_H

/* Defined by these headers and not by Luau's. */
#define LUWU 1

#ifdef __cplusplus
#define LUWU_BEGIN_C extern "C" {
#define LUWU_END_C }
#else
#define LUWU_BEGIN_C
#define LUWU_END_C
#endif

#ifndef LUA_API
#define LUA_API extern
#endif
#define LUALIB_API LUA_API

#ifdef _MSC_VER
#define LUA_NORETURN __declspec(noreturn)
#else
#define LUA_NORETURN __attribute__((__noreturn__))
#endif

#ifdef __GNUC__
#define LUA_PRINTF_ATTR(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#else
#define LUA_PRINTF_ATTR(format_index, first_index)
#endif

/* They do nothing. Binding libraries look for the first to recognise Luau. */
#define LUAU_FASTMATH_BEGIN
#define LUAU_FASTMATH_END

/* 1 if the library was built with its `longjmp` feature. The CMake package defines it to match. */
#ifndef LUA_USE_LONGJMP
#define LUA_USE_LONGJMP 0
#endif

/* The rest are compiled into the library, and so cannot be changed here. */

#if defined(LUAI_MAXCSTACK) && LUAI_MAXCSTACK != 1000000
#error "Luwu's LUAI_MAXCSTACK is 1000000"
#endif
#if defined(LUA_VECTOR_SIZE) && LUA_VECTOR_SIZE != 3 || defined(LUA_VECTOR_DOUBLE) && LUA_VECTOR_DOUBLE != 0
#error "Luwu's vectors are three floats"
#endif

#define LUAI_MAXCSTACK 1000000    /* values on one host function's stack */
#define LUAI_MAXCALLS 20000       /* calls under way on one thread */
#define LUAI_MAXCCALLS 200        /* nested host calls, metamethods and resumes */
#define LUA_MINSTACK 20           /* has no effect, since pushing grows the stack */
#define LUA_IDSIZE 256            /* bytes in a chunk's short name, with the NUL */
#define LUA_BUFFERSIZE 512        /* bytes that a luaL_Strbuf holds before it allocates */
#define LUA_UTAG_LIMIT 128        /* tags of userdata */
#define LUA_LUTAG_LIMIT 128       /* tags of light userdata that can be named */
#define LUA_MEMORY_CATEGORIES 256 /* memory categories */
#define LUA_MAXCAPTURES 32        /* captures in a pattern */
#define LUA_VECTOR_SIZE 3
#define LUA_VECTOR_DOUBLE 0
#define LUA_VECTOR_TYPE float
#define LUA_EXTRA_SIZE 1

#endif
