// The compiler, by the names that Luau gives it in C++. There is no syntax tree or bytecode builder.
#ifndef LUWU_COMPILER_H
#define LUWU_COMPILER_H

#include <cstdlib>
#include <memory>
#include <string>

#include "../luacode.h"
#include "Common.h"

namespace Luau
{

using CompileConstant = lua_CompileConstant;
using LibraryMemberTypeCallback = lua_LibraryMemberTypeCallback;
using LibraryMemberConstantCallback = lua_LibraryMemberConstantCallback;

// The fields of lua_CompileOptions, with their defaults.
struct CompileOptions
{
    int optimizationLevel = 1;
    int debugLevel = 1;
    int typeInfoLevel = 0;
    int coverageLevel = 0;
    const char* vectorLib = nullptr;
    const char* vectorCtor = nullptr;
    const char* vectorType = nullptr;
    int vectorPrecision = 0;
    const char* const* mutableGlobals = nullptr;
    const char* const* userdataTypes = nullptr;
    const char* const* librariesWithKnownMembers = nullptr;
    LibraryMemberTypeCallback libraryMemberTypeCb = nullptr;
    LibraryMemberConstantCallback libraryMemberConstantCb = nullptr;
    const char* const* disabledBuiltins = nullptr;
};

// Has no effect.
struct ParseOptions
{
    bool allowDeclarationSyntax = false;
    bool captureComments = false;
};

// What luau_compile returns, or an empty string if there is no memory.
inline std::string compile(const std::string& source, const CompileOptions& options = {}, const ParseOptions& = {})
{
    const CompileOptions& o = options;
    lua_CompileOptions plain = {
        o.optimizationLevel, o.debugLevel, o.typeInfoLevel, o.coverageLevel, o.vectorLib, o.vectorCtor, o.vectorType,
        o.vectorPrecision, o.mutableGlobals, o.userdataTypes, o.librariesWithKnownMembers, o.libraryMemberTypeCb,
        o.libraryMemberConstantCb, o.disabledBuiltins,
    };
    size_t size = 0;
    const std::unique_ptr<char, void (*)(void*)> bytecode(luau_compile(source.data(), source.size(), &plain, &size), std::free);
    return bytecode ? std::string(bytecode.get(), size) : std::string();
}

constexpr auto setCompileConstantNil = luau_set_compile_constant_nil;
constexpr auto setCompileConstantBoolean = luau_set_compile_constant_boolean;
constexpr auto setCompileConstantNumber = luau_set_compile_constant_number;
constexpr auto setCompileConstantInteger64 = luau_set_compile_constant_integer64;
constexpr auto setCompileConstantVector = luau_set_compile_constant_vector;
constexpr auto setCompileConstantVectord = luau_set_compile_constant_vectord;
constexpr auto setCompileConstantString = luau_set_compile_constant_string;

} // namespace Luau

#endif
