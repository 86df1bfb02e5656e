// C++ hosts: exceptions in both directions, and the headers that have Luau's C++ names.

#include <memory>
#include <stdexcept>

#include "Luau/CodeGen.h"
#include "Luau/Compiler.h"
#include "check.h"

LUAU_FASTFLAG(LuauDefaultArguments)

namespace
{

const auto witness = std::make_shared<int>();

int callHolding(lua_State* L)
{
    const auto held = witness;
    lua_call(L, lua_gettop(L) - 1, 0);
    return 0;
}

int translate(lua_State* L)
{
    try
    {
        return callHolding(L);
    }
    catch (const std::exception& exception)
    {
        luaL_error(L, "translated %s", exception.what());
    }
}

int swallow(lua_State* L)
{
    try
    {
        callHolding(L);
    }
    catch (const std::exception&)
    {
        RUN(L, "cleaned = tostring(true)");
    }
    return 0;
}

void errorsRunDestructors(lua_State* L)
{
    define(L, "call", callHolding, nullptr);
    define(L, "translate", translate, nullptr);
    FAILS(L, "call(call, function() call(error, 'inner') end)", "inner");
    FAILS(L, "translate(error, 'inner')", "translated inner");
    define(L, "swallow", swallow, nullptr);
    FAILS(L, "swallow(function() error('inner', 0) end)", "inner");
    RUN(L, "assert(cleaned)");
    CHECK(witness.use_count() == 1);
}

void exceptionsBecomeErrors(lua_State* L)
{
    define(L, "standard", [](lua_State*) -> int { throw std::out_of_range("too far"); }, nullptr);
    define(L, "other", [](lua_State*) -> int { throw 7; }, nullptr);
    RUN(L, "assert(select(2, pcall(standard)) == 'too far')");
    FAILS(L, "other()", "unknown C++ exception");
}

void anUnprotectedErrorLeavesTheStateUsable(lua_State* L)
{
    std::string message;
    lua_pushinteger(L, 1);
    RUN(L, "return function() local function f() error('loose', 0) end f() end");
    try
    {
        lua_call(L, 0, 0);
    }
    catch (const std::exception& exception)
    {
        message = exception.what();
    }
    CHECK(message == "loose" && lua_stackdepth(L) == 0 && lua_gettop(L) == 2);
    RUN(L, "assert(pcall(tostring, 1))");
}

void luauNames(lua_State*)
{
    for (Luau::FValue<bool>* flag = Luau::FValue<bool>::list; flag; flag = flag->next)
        if (strcmp(flag->name, "LuwuDefaultArguments") == 0)
            flag->value = true;
    CHECK(FFlag::LuauDefaultArguments);

    const std::unique_ptr<lua_State, void (*)(lua_State*)> state(luaL_newstate(), lua_close);
    const std::string bytecode = Luau::compile("return (function(x = 5) return x end)()");
    Luau::CodeGen::create(state.get());
    CHECK(luau_load(state.get(), "=test", bytecode.data(), bytecode.size(), 0) == 0);
    CHECK(Luau::CodeGen::compile(state.get(), -1).hasErrors() != Luau::CodeGen::isSupported());
    CHECK(lua_pcall(state.get(), 0, 1, 0) == LUA_OK && lua_tointeger(state.get(), 1) == 5);

    static int failures = 0;
    Luau::assertHandler() = [](const char*, const char*, int, const char*) { return ++failures, 0; };
    LUAU_ASSERT(bytecode.empty());
    CHECK(failures == 1);
}

} // namespace

TESTS(errorsRunDestructors, exceptionsBecomeErrors, anUnprotectedErrorLeavesTheStateUsable, luauNames)
