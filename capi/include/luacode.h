/* The compiler. It needs no state, and any number of threads may use it at once. */
#ifndef LUWU_LUACODE_H
#define LUWU_LUACODE_H

#include <stddef.h>
#include <stdint.h>

#include "luaconf.h"

#ifndef LUACODE_API
#define LUACODE_API extern
#endif

LUWU_BEGIN_C

typedef void* lua_CompileConstant;

typedef int (*lua_LibraryMemberTypeCallback)(const char* library, const char* member);
/* If library.member never changes, gives it to one of the luau_set_compile_constant functions. It must not throw, and
 * for a very deep program it is called on another thread while luau_compile waits. */
typedef void (*lua_LibraryMemberConstantCallback)(const char* library, const char* member, lua_CompileConstant* constant);

/* Each pointer may be NULL, and each list ends with NULL. The fields that describe types have no effect, since
 * annotations do not change the code here. */
typedef struct lua_CompileOptions
{
    /* 0 to 2, by default 1. No level changes a result, and 2 folds the constants that the host declares below. */
    int optimizationLevel;
    /* 0 keeps nothing, 1 (the default) lines and the names of functions, and 2 the names of variables too. */
    int debugLevel;
    int typeInfoLevel;
    /* 0 (the default) counts nothing, 1 statements, and 2 expressions too. */
    int coverageLevel;

    /* A function that makes a vector and is never replaced: vectorLib.vectorCtor, or the global vectorCtor. */
    const char* vectorLib;
    const char* vectorCtor;
    const char* vectorType;
    /* Has no effect: components are floats. */
    int vectorPrecision;

    /* Globals about which nothing is to be assumed. */
    const char* const* mutableGlobals;
    const char* const* userdataTypes;

    /* The global tables whose members libraryMemberConstantCb is asked about. */
    const char* const* librariesWithKnownMembers;
    lua_LibraryMemberTypeCallback libraryMemberTypeCb;
    lua_LibraryMemberConstantCallback libraryMemberConstantCb;

    /* Library functions that the host has replaced, as "tostring" or "math.floor". */
    const char* const* disabledBuiltins;
} lua_CompileOptions;

/* Returns bytecode for luau_load, to be released with free, or NULL if there is no memory. options may be NULL. If the
 * source does not compile, the first byte is 0 and the rest is ":line: message", which luau_load reports. */
LUACODE_API char* luau_compile(const char* source, size_t size, lua_CompileOptions* options, size_t* outsize);
/* The same, with flags as for lua_newstatewithflags. */
LUACODE_API char* luau_compilewithflags(const char* source, size_t size, lua_CompileOptions* options, const char* flags, size_t* outsize);

/* w is ignored, and a string is copied. */
LUACODE_API void luau_set_compile_constant_nil(lua_CompileConstant* constant);
LUACODE_API void luau_set_compile_constant_boolean(lua_CompileConstant* constant, int b);
LUACODE_API void luau_set_compile_constant_number(lua_CompileConstant* constant, double n);
LUACODE_API void luau_set_compile_constant_integer64(lua_CompileConstant* constant, int64_t l);
LUACODE_API void luau_set_compile_constant_vector(lua_CompileConstant* constant, float x, float y, float z, float w);
LUACODE_API void luau_set_compile_constant_vectord(lua_CompileConstant* constant, double x, double y, double z, double w);
LUACODE_API void luau_set_compile_constant_string(lua_CompileConstant* constant, const char* s, size_t l);

LUWU_END_C

#endif
