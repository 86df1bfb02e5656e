// Native code, by the names that Luau gives it in C++.
#ifndef LUWU_CODEGEN_H
#define LUWU_CODEGEN_H

#include "../lua.h"
#include "../luacodegen.h"
#include "Common.h"

namespace Luau
{
namespace CodeGen
{

// They have no effect.
enum CodeGenFlags
{
    CodeGen_OnlyNativeModules = 1 << 0,
    CodeGen_ColdFunctions = 1 << 1,
};

struct CompilationOptions
{
    unsigned int flags = 0;
};

enum class CodeGenCompilationResult
{
    Success = 0,
    NothingToCompile = 1,
    NotNativeModule = 2,
    CodeGenNotInitialized = 3,
};

struct CompilationResult
{
    CodeGenCompilationResult result = CodeGenCompilationResult::Success;

    bool hasErrors() const
    {
        return result != CodeGenCompilationResult::Success;
    }
};

inline bool isSupported()
{
    return luau_codegen_supported() != 0;
}

inline void create(lua_State* L)
{
    luau_codegen_create(L);
}

inline bool isNativeExecutionEnabled(lua_State* L)
{
    return luau_codegen_isenabled(L) != 0;
}

inline void setNativeExecutionEnabled(lua_State* L, bool enabled)
{
    luau_codegen_setenabled(L, enabled);
}

inline CompilationResult compile(lua_State* L, int idx, const CompilationOptions& = {})
{
    luau_codegen_compile(L, idx);
    CompilationResult outcome;
    if (!isNativeExecutionEnabled(L))
        outcome.result = CodeGenCompilationResult::CodeGenNotInitialized;
    return outcome;
}

inline CompilationResult compile(lua_State* L, int idx, unsigned int)
{
    return compile(L, idx);
}

} // namespace CodeGen
} // namespace Luau

#endif
